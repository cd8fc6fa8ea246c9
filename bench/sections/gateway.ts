import { gateway } from "toolgate/gateway";
import type { Row, Section } from "../section.ts";
import { measureTrials } from "../timing.ts";

const UPSTREAM = "https://upstream.test/v1";
/** Enough requests for a sample to span many ticks of workerd's clock. */
const REQUEST_COUNT = 200;
const LONG_REQUEST_COUNT = 10;

const item = {
  type: "object",
  properties: {
    sku: { type: "string", pattern: "^[A-Z][0-9]+$", description: "The article's number." },
    quantity: { type: "integer", minimum: 1, maximum: 100 },
  },
  required: ["sku", "quantity"],
};

const tools = Array.from({ length: 10 }, (_, index) => ({
  type: "function",
  function: {
    name: `shop.action_${index}`,
    description: "Acts on some items of an order, and tells the customer what was done and why.",
    parameters: {
      type: "object",
      properties: {
        order: { type: "string", description: "The order's id." },
        items: { type: "array", items: item, minItems: 1 },
        reason: { enum: ["defective", "wrong_item", "other"] },
        amount: { type: "number", maximum: 1000 + index },
        note: { type: "string", maxLength: 200 },
      },
      required: ["order", "items", "reason", "amount"],
    },
  },
}));

const args = { order: "A-1", items: [{ sku: "B2", quantity: 2 }], reason: "other", amount: 19.5 };
const createCallMessage = (name: string, argumentsText: string) => ({
  role: "assistant",
  tool_calls: [{ id: "call_1", type: "function", function: { name, arguments: argumentsText } }],
});

const createRequest = (messages: object[]) => ({
  method: "POST",
  headers: { authorization: "Bearer key", "content-type": "application/json" },
  body: JSON.stringify({ model: "m", tools, messages }),
});

const shortRequest = createRequest([
  { role: "user", content: "Two of the mugs came broken. Please refund them and send new ones." },
  createCallMessage("shop.action_1", JSON.stringify(args)),
  { role: "tool", tool_call_id: "call_1", content: "Refunded." },
]);

/** 1.3 MB: each turn has prose, a call that must be converted, and a result that is JSON. */
const createLongRequest = () => {
  const orders = Array.from({ length: 50 }, (_, id) => ({
    id,
    status: "shipped to the customer",
    total: 12.5,
  }));
  const createTurn = (index: number) => [
    {
      role: "user",
      content: "Two of the mugs came broken. Please refund them and send new ones.\n".repeat(42),
    },
    createCallMessage("shop.action_1", JSON.stringify({ ...args, order: `A-${index}` })),
    { role: "tool", tool_call_id: "call_1", content: JSON.stringify(orders) },
  ];
  return createRequest(Array.from({ length: 200 }, (_, index) => createTurn(index)).flat());
};

const validArguments = JSON.stringify({ ...args, note: null });
const ARGUMENTS_BY_CASE = {
  "a good call": validArguments,
  "a call to repair": `\`\`\`json\n${validArguments.replace("19.5", '"19.5"')}\n\`\`\``,
};

type Send = (url: string, init: RequestInit) => Promise<Response>;

/** The mock upstream responds from memory, so the measurement is CPU time only. */
function createUpstream(argumentsText: string, readsRequest: boolean): Send {
  const message = createCallMessage("shop_action_3", argumentsText);
  const responseBody = JSON.stringify({ choices: [{ index: 0, message, finish_reason: "tool_calls" }] });
  return async (_url, { body }) => {
    // Sending a body encodes it.
    if (readsRequest) await new Response(body).arrayBuffer();
    return new Response(responseBody, { headers: { "content-type": "application/json" } });
  };
}

function createTrial(send: Send, request: RequestInit, requestCount: number) {
  return async () => {
    const start = performance.now();
    for (let index = 0; index < requestCount; index++) {
      const response = await send(`${UPSTREAM}/chat/completions`, request);
      const text = await response.text();
      if (!response.ok) throw new Error(text);
    }
    return (1000 * (performance.now() - start)) / requestCount;
  };
}

/** Its body is parsed and serialized in each direction, which is the least that a proxy must do to change it. */
function createParsingProxy(upstream: Send): Send {
  return async (url, init) => {
    const body = JSON.stringify(await new Request(url, init).json());
    return Response.json(await (await upstream(url, { ...init, body })).json());
  };
}

async function measureShortRequest(name: string, argumentsText: string): Promise<Row> {
  const direct = createUpstream(argumentsText, false);
  const toolgate = gateway({ upstream: UPSTREAM, provider: "openai", fetch: direct });
  const measurements = await measureTrials({
    toolgate: createTrial(toolgate, shortRequest, REQUEST_COUNT),
    direct: createTrial(direct, shortRequest, REQUEST_COUNT),
  });
  return { name, measurements };
}

async function measureLongRequest(): Promise<Row> {
  const request = createLongRequest();
  const upstream = createUpstream(JSON.stringify(args), true);
  const measurements = await measureTrials({
    toolgate: createTrial(gateway({ upstream: UPSTREAM, fetch: upstream }), request, LONG_REQUEST_COUNT),
    "parsing proxy": createTrial(createParsingProxy(upstream), request, LONG_REQUEST_COUNT),
  });
  return { name: "1.3 MB of history", measurements };
}

export default {
  title: "A warm request with 10 tools, through the gateway and without it",
  unit: "µs",
  workerd: true,

  async measure() {
    const rows: Row[] = [];
    for (const [name, argumentsText] of Object.entries(ARGUMENTS_BY_CASE)) {
      rows.push(await measureShortRequest(name, argumentsText));
    }
    return [...rows, await measureLongRequest()];
  },

  getTargets: (rows) =>
    rows.map(({ name, measurements: { toolgate = Number.NaN, direct, "parsing proxy": proxy } }) =>
      proxy === undefined
        ? { name: `µs added to ${name}`, value: toolgate - Number(direct), max: 1000 }
        : { name: `time with ${name}, relative to a parsing proxy`, value: toolgate / proxy, max: 1.2 },
    ),
} satisfies Section;
