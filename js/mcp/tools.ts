import { asMcpResult, convertMcpBlock } from "../execution/content.ts";
import { describeBlock } from "../protocols/content.ts";
import { assertValidOutput, createOutputParserGetter, ignoreUnusableSchema } from "../tool/output-parser.ts";
import type { RunContext } from "../tool/types.ts";
import { ToolError } from "../types/errors.ts";
import { callTool, type McpClient, type McpResult, type McpToolDefinition } from "./client.ts";
import { type ListOptions, listAllTools } from "./list-tools.ts";

export interface McpToolsOptions extends ListOptions {
  /** Prepended to each tool name, to avoid collisions between servers. */
  prefix?: string | undefined;
  /** Whether a tool that the server annotates as read-only or idempotent is retried after a failure. Default: false. */
  trustHints?: boolean | undefined;
  /** Maps a successful result to the return value of `run`. Default: its structured content or its text. */
  output?: ((result: McpResult) => unknown) | undefined;
}

export interface McpTool {
  name: string;
  description: string | undefined;
  inputSchema: object;
  outputSchema: object | undefined;
  idempotent: boolean;
  repeatable: boolean;
  /** Absent for a tool that the server runs only as a task. */
  run?(args: unknown, runContext: Pick<RunContext, "signal" | "callId">): Promise<unknown>;
}

/**
 * Lists all tools of a server, each with a `run` handler that calls it through `client`.
 *
 * ```ts
 * const kit = toolkit(await mcpTools(client), { provider: "openai" });
 * ```
 */
export async function mcpTools(client: McpClient, options: McpToolsOptions = {}): Promise<McpTool[]> {
  return (await listAllTools(client, options)).map((definition) => createTool(client, definition, options));
}

function createTool(client: McpClient, definition: McpToolDefinition, options: McpToolsOptions): McpTool {
  const { prefix = "", trustHints = false, timeout, output } = options;
  const { name, description, inputSchema, outputSchema, annotations, execution } = definition;
  const hasIdempotentHint = annotations?.readOnlyHint === true || annotations?.idempotentHint === true;
  const getOutputParser = ignoreUnusableSchema(createOutputParserGetter({ outputSchema, formats: false }));

  async function run(args: unknown, { signal }: Pick<RunContext, "signal">): Promise<unknown> {
    const result = await callTool(client, definition, args, { signal, timeout });
    if (result.isError) {
      // An MCP server also reports a handler that threw after its side effect as `isError`.
      const errorOptions = { cause: result, mayHaveTakenEffect: true };
      throw new ToolError(getResultText(result) || "The tool reported an error.", errorOptions);
    }
    if (!output) return getDefaultOutput(result, outputSchema !== undefined);
    // The toolkit sees only the return value of `output`, which the schema does not describe.
    const outputParser = getOutputParser();
    if (outputParser) await assertValidOutput(outputParser, result.structuredContent ?? null, name);
    return output(result);
  }

  return {
    name: prefix + name,
    description,
    inputSchema,
    outputSchema: output ? undefined : outputSchema,
    idempotent: trustHints && hasIdempotentHint,
    repeatable: hasIdempotentHint,
    run: execution?.taskSupport === "required" ? undefined : run,
  };
}

/** Returns the structured content or the text. A result with an image or a document keeps its MCP shape. */
function getDefaultOutput(result: McpResult, hasOutputSchema: boolean): unknown {
  const { content = [], structuredContent } = result;
  if (content.some((block) => convertMcpBlock({ ...block }).type !== "text"))
    return { content, structuredContent };
  if (!hasOutputSchema || structuredContent === undefined) return getResultText(result);
  // Data that resembles an MCP result would be read as one, so it stays inside its own.
  return asMcpResult(structuredContent) ? { content: [], structuredContent } : structuredContent;
}

function getResultText({ content = [], structuredContent }: McpResult): string {
  const blocks = content.map((block) => convertMcpBlock({ ...block }));
  const hasText = content.some((block) => block.type === "text");
  if (!hasText && structuredContent !== undefined) {
    blocks.unshift({ type: "text", text: JSON.stringify(structuredContent) });
  }
  return blocks.map(describeBlock).join("\n");
}
