// The request validation of a real Chat Completions server. It shares no code with toolgate, which it tests.

export interface Schema {
  type?: string | string[];
  properties?: Record<string, Schema>;
  required?: string[];
  additionalProperties?: unknown;
  items?: Schema;
  anyOf?: Schema[];
  $defs?: Record<string, Schema>;
}

export interface Message {
  role: string;
  content?: unknown;
  tool_calls?: { id: string; function: { name: string; arguments: string } }[];
  tool_call_id?: string;
}

export interface ChatRequest {
  model: string;
  messages: Message[];
  tools?: { function: { name: string; parameters?: Schema; strict?: boolean } }[];
  tool_choice?: string | { function?: { name: string } };
  response_format?: { type: string; json_schema?: { name: string; schema: Schema; strict?: boolean } };
  stream?: boolean;
  stream_options?: { include_usage?: boolean };
  [field: string]: unknown;
}

const NAME_PATTERN = /^[a-zA-Z0-9_-]{1,64}$/;
const NON_STRICT_KEYWORDS = [
  "oneOf",
  "allOf",
  "not",
  "if",
  "patternProperties",
  "propertyNames",
  "uniqueItems",
];

/** Yields each error that causes a 400 response. */
export function* validateRequest(request: ChatRequest): Generator<string> {
  if (!request.model) yield "'model' is required.";
  if (!Array.isArray(request.messages) || request.messages.length === 0) {
    yield "'messages' must be an array that is not empty.";
    return;
  }
  if (request.stream_options && !request.stream) yield "'stream_options' needs 'stream'.";
  yield* validateMessages(request.messages);
  yield* validateTools(request);
  yield* validateResponseFormat(request);
}

function* validateMessages(messages: Message[]): Generator<string> {
  const pendingCallIds = new Set<string | undefined>();
  const formatPendingError = () => `These tool calls have no answer: ${[...pendingCallIds].join(", ")}.`;
  for (const { role, content, tool_calls: calls, tool_call_id: id } of messages) {
    if (role === "tool" && !pendingCallIds.delete(id))
      yield `The tool message for '${id}' answers no open call.`;
    if (role !== "tool" && pendingCallIds.size > 0) yield formatPendingError();
    if (calls?.length === 0) yield "'tool_calls' must not be empty.";
    if (content == null && !calls) yield `A message of role '${role}' has no content.`;
    for (const call of calls ?? []) {
      if (!call.id || pendingCallIds.has(call.id)) yield "Each tool call needs an id of its own.";
      if (!NAME_PATTERN.test(call.function.name))
        yield `The name of a tool call must match ${NAME_PATTERN.source}.`;
      // OpenAI accepts any text here. vLLM and llama.cpp parse it for the chat template.
      if (!isJsonObject(call.function.arguments)) yield "The arguments of a tool call must be a JSON object.";
      pendingCallIds.add(call.id);
    }
  }
  if (pendingCallIds.size > 0) yield formatPendingError();
}

function isJsonObject(text: string): boolean {
  try {
    return JSON.parse(text)?.constructor === Object;
  } catch {
    return false;
  }
}

function* validateTools({ tools, tool_choice: choice }: ChatRequest): Generator<string> {
  if (tools?.length === 0) yield "'tools' must not be empty.";
  if (choice && !tools) yield "'tool_choice' needs 'tools'.";
  const chosenName = typeof choice === "object" && choice.function?.name;
  if (chosenName && !tools?.some((tool) => tool.function.name === chosenName))
    yield `There is no tool '${chosenName}'.`;
  for (const { function: tool } of tools ?? []) {
    if (!NAME_PATTERN.test(tool.name))
      yield `The tool name '${tool.name}' must match ${NAME_PATTERN.source}.`;
    if (tool.parameters) yield* validateSchema(`function '${tool.name}'`, tool.parameters, tool.strict);
  }
}

function* validateResponseFormat({ response_format: format, messages }: ChatRequest): Generator<string> {
  if (format?.type === "json_object" && !/json/i.test(JSON.stringify(messages))) {
    yield "With 'json_object', the messages must contain the word JSON.";
  }
  const jsonSchema = format?.json_schema;
  if (jsonSchema?.schema)
    yield* validateSchema(`response_format '${jsonSchema.name}'`, jsonSchema.schema, jsonSchema.strict);
}

function* validateSchema(subject: string, root: Schema, isStrict = false): Generator<string> {
  const errors = isStrict ? [...validateStrictSchema(root)] : [];
  if (root.type !== "object") errors.unshift("the root must be of type 'object'");
  for (const error of errors) yield `Invalid schema for ${subject}: ${error}.`;
}

function* validateStrictSchema(schema: Schema): Generator<string> {
  const { type, properties = {}, required = [], items, anyOf = [], $defs = {} } = schema;
  const types = [type].flat();
  for (const keyword of NON_STRICT_KEYWORDS) if (keyword in schema) yield `'${keyword}' is not permitted`;
  if (!["type", "anyOf", "$ref"].some((keyword) => keyword in schema)) yield "a schema needs a 'type'";
  if (types.includes("array") && !items) yield "an array needs 'items'";
  if (types.includes("object") && schema.additionalProperties !== false) {
    yield "'additionalProperties' must be false";
  }
  for (const name of Object.keys(properties))
    if (!required.includes(name)) yield `'${name}' must be required`;
  for (const child of [...Object.values(properties), ...Object.values($defs), ...anyOf, items]) {
    if (child) yield* validateStrictSchema(child);
  }
}
