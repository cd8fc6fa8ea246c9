import { formatJson } from "../format.ts";
import type { State, Tab } from "./state.ts";

const REFUND_TOOL = `{
  "name": "request_refund",
  "description": "Refund items of an order.",
  "parameters": {
    "type": "object",
    "properties": {
      "order_id": {
        "type": "string",
        "pattern": "^ORD-[0-9]{5}$"
      },
      "items": {
        "type": "array",
        "minItems": 1,
        "items": {
          "type": "object",
          "properties": {
            "sku": { "type": "string" },
            "quantity": {
              "type": "integer",
              "minimum": 1,
              "maximum": 100
            }
          },
          "required": ["sku", "quantity"]
        }
      },
      "reason": {
        "enum": ["defective", "late", "other"]
      },
      "amount": { "type": "number" },
      "currency": { "enum": ["EUR", "USD"] },
      "notify": { "type": "boolean" }
    },
    "required": ["order_id", "items", "amount"]
  }
}`;

const PYDANTIC_SCHEMA = `{
  "title": "CreateInvoice",
  "type": "object",
  "properties": {
    "customer": { "$ref": "#/$defs/Customer" },
    "due": {
      "anyOf": [
        { "type": "string", "format": "date" },
        { "type": "null" }
      ],
      "default": null
    },
    "metadata": {
      "type": "object",
      "additionalProperties": {
        "type": "string"
      }
    }
  },
  "required": ["customer"],
  "$defs": {
    "Customer": {
      "type": "object",
      "properties": {
        "name": {
          "type": "string",
          "maxLength": 80
        },
        "iban": {
          "type": "string",
          "format": "iban"
        }
      },
      "required": ["name", "iban"]
    }
  }
}`;

const createObjectSchema = (properties: object, ...required: string[]): object => ({
  type: "object",
  properties,
  required,
});
const STRING_SCHEMA = { type: "string" };

const MCP_LISTING = formatJson({
  tools: [
    {
      name: "tickets.search",
      description: "Search support tickets.",
      inputSchema: createObjectSchema(
        { query: STRING_SCHEMA, "page[size]": { type: "integer" }, labels: { type: "array" } },
        "query",
      ),
    },
    {
      name: "tickets.close",
      description: "Close a ticket.",
      inputSchema: createObjectSchema({ id: { type: "integer" }, note: { type: ["string", "null"] } }, "id"),
    },
  ],
});

const UNION_TOOL = formatJson({
  name: "send_payout",
  description: "Pay out by bank transfer or to a card.",
  parameters: {
    oneOf: [
      createObjectSchema(
        { method: { const: "sepa" }, iban: { type: "string", format: "iban" } },
        "method",
        "iban",
      ),
      createObjectSchema({ method: { const: "card" }, token: STRING_SCHEMA }, "method", "token"),
    ],
  },
});

const VALID_OUTPUT = `{
  "order_id": "ORD-48213",
  "items": [{ "sku": "MUG-01", "quantity": 2 }],
  "reason": "defective",
  "amount": 37.5
}`;

const INVALID_OUTPUT = `{
  "order_id": "48213",
  "items": [
    { "sku": "MUG-01", "quantity": "two" },
    { "sku": "TEE-07", "quantity": 1 }
  ],
  "reason": "broken",
  "amount": 37.5,
  "curency": "EUR"
}`;

const REPAIRABLE_OUTPUT = `Sure! Here's the call:

\`\`\`json
{
  order_id: 'ORD-48213',
  items: [{ sku: 'MUG-01', quantity: "2" }],
  reason: 'Defective', // handle came off
  amount: "37.50",
  notify: True,
}
\`\`\``;

const TRUNCATED_OUTPUT = VALID_OUTPUT.slice(0, VALID_OUTPUT.indexOf("7.5"));
const CHAT_COMPLETION = formatJson({
  object: "chat.completion",
  choices: [
    {
      finish_reason: "tool_calls",
      message: {
        role: "assistant",
        tool_calls: [
          ["request_refund", VALID_OUTPUT.replace("ORD-48213", "51877").replace("defective", "broken")],
          ["request_refund", VALID_OUTPUT],
          ["send_email", '{"to": "ada@example.com"}'],
        ].map(([name, text = ""], index) => ({
          id: `call_${index + 1}`,
          type: "function",
          function: { name, arguments: JSON.stringify(JSON.parse(text)) },
        })),
      },
    },
  ],
});

const createCallReply = (text: string) => ({ kind: "call", text }) as const;

export interface Preset {
  name: string;
  state: Partial<State>;
}

const PARSE_DEFAULTS = {
  tools: REFUND_TOOL,
  finishReason: "",
  unknownKeys: "reject",
  repair: true,
  converted: false,
} as const;
const LOOP_DEFAULTS = {
  tools: REFUND_TOOL,
  prompt: "Both mugs in order ORD-48213 arrived cracked. Please refund the 37.50.",
};

export const PRESETS: Record<Tab, Preset[]> = {
  parse: [
    { name: "Invalid values", state: { ...PARSE_DEFAULTS, output: INVALID_OUTPUT } },
    { name: "Whole response", state: { ...PARSE_DEFAULTS, output: CHAT_COMPLETION } },
    { name: "Repairable JSON", state: { ...PARSE_DEFAULTS, output: REPAIRABLE_OUTPUT } },
    { name: "Truncated", state: { ...PARSE_DEFAULTS, output: TRUNCATED_OUTPUT } },
    {
      name: "Syntax error",
      state: { ...PARSE_DEFAULTS, output: VALID_OUTPUT.replace("37.5", "2 * 18.75") },
    },
    {
      name: "Two objects",
      state: {
        ...PARSE_DEFAULTS,
        output: `${VALID_OUTPUT}\n\nSorry, I meant:\n\n${VALID_OUTPUT.replace("37.5", "18.75")}`,
      },
    },
    { name: "“1,250”", state: { ...PARSE_DEFAULTS, output: VALID_OUTPUT.replace("37.5", '"1,250"') } },
    {
      name: "In an envelope",
      state: {
        ...PARSE_DEFAULTS,
        output: `<tool_call>\n${formatJson({ name: "request_refund", arguments: JSON.stringify(JSON.parse(VALID_OUTPUT)) })}\n</tool_call>`,
      },
    },
  ],
  convert: [
    { name: "Optional fields", state: { tools: REFUND_TOOL, provider: "openai", strict: true } },
    { name: "Pydantic model", state: { tools: PYDANTIC_SCHEMA, provider: "openai", strict: true } },
    { name: "MCP listing", state: { tools: MCP_LISTING, provider: "gemini", strict: false } },
    { name: "Union at the root", state: { tools: UNION_TOOL, provider: "anthropic", strict: false } },
  ],
  live: [
    {
      name: "Corrected by feedback",
      state: { ...LOOP_DEFAULTS, script: [createCallReply(INVALID_OUTPUT), createCallReply(VALID_OUTPUT)] },
    },
    {
      name: "Token limit",
      state: {
        ...LOOP_DEFAULTS,
        script: [{ kind: "cut", text: TRUNCATED_OUTPUT }, createCallReply(VALID_OUTPUT)],
      },
    },
    {
      name: "Outage",
      state: { ...LOOP_DEFAULTS, script: [{ kind: "outage", text: "" }, createCallReply(REPAIRABLE_OUTPUT)] },
    },
    {
      name: "Repeated error",
      state: {
        ...LOOP_DEFAULTS,
        script: [
          createCallReply(INVALID_OUTPUT),
          createCallReply(INVALID_OUTPUT),
          createCallReply(VALID_OUTPUT),
        ],
      },
    },
  ],
};

export const INITIAL_STATE: State = {
  ...PARSE_DEFAULTS,
  ...LOOP_DEFAULTS,
  tab: "parse",
  tool: "",
  output: INVALID_OUTPUT,
  provider: "openai",
  strict: true,
  script: [createCallReply(INVALID_OUTPUT), createCallReply(VALID_OUTPUT)],
};
