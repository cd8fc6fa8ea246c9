// The subset of the MCP SDK's `Client` that this module uses, for SDK versions 1 and 2.

export interface RequestOptions {
  signal?: AbortSignal;
  timeout?: number;
}

export interface McpToolDefinition {
  name: string;
  description?: string | undefined;
  inputSchema: object;
  outputSchema?: object | undefined;
  annotations?: { readOnlyHint?: boolean | undefined; idempotentHint?: boolean | undefined } | undefined;
  execution?: { taskSupport?: string | undefined } | undefined;
}

export interface McpContent {
  type: string;
  text?: string;
  data?: string;
  mimeType?: string;
  uri?: string;
  resource?: { uri: string; text?: string; blob?: string; mimeType?: string };
}

export interface McpResult {
  content?: McpContent[];
  structuredContent?: unknown;
  isError?: boolean;
}

/** A connected `Client` from `@modelcontextprotocol/client` or `@modelcontextprotocol/sdk`. */
export interface McpClient {
  listTools(
    params?: { cursor?: string },
    options?: RequestOptions,
  ): Promise<{ tools: McpToolDefinition[]; nextCursor?: string | undefined }>;
  callTool(params: { name: string; arguments?: Record<string, unknown> }): Promise<unknown>;
}

/** Version 1 parses a response with the `safeParse` method of the schema that it is given. */
const PASS_THROUGH_SCHEMA = { safeParse: (data: unknown) => ({ success: true, data }) };

/**
 * Calls a tool without the client's validation of the `outputSchema`. The client would ignore the `formats`
 * option, and would fail every call of a tool whose schema is unusable, after the call has taken effect.
 */
export function callTool(
  client: McpClient,
  { outputSchema, ...definition }: McpToolDefinition,
  args: unknown,
  options: RequestOptions,
): Promise<McpResult> {
  const params = { name: definition.name, arguments: args };
  // Only version 2 has this method.
  if ("getNegotiatedProtocolVersion" in client) {
    const toolDefinition = outputSchema && definition;
    return Reflect.apply(client.callTool, client, [params, { ...options, toolDefinition }]);
  }
  // In version 1, both methods have a result schema parameter before `options`.
  if (!outputSchema) return Reflect.apply(client.callTool, client, [params, undefined, options]);
  const request = { method: "tools/call", params };
  return Reflect.apply(Reflect.get(client, "request"), client, [request, PASS_THROUGH_SCHEMA, options]);
}
