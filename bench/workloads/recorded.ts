import { allImplementationsPass, type Benchmark, runBenchmark } from "../benchmark.ts";
import type { Row } from "../section.ts";
import { type Call, createCall, createTestSchema } from "./call.ts";

export interface RecordedTool {
  source: string;
  name: string;
  description: string;
  schema: Record<string, unknown>;
  valid: unknown[];
  invalid: unknown[];
}

export interface McpTool {
  name: string;
  description: string;
  inputSchema: Record<string, unknown>;
}

/** The other sources describe configuration files and protocol messages. */
const TOOL_SOURCE_PATTERN = /^(mcp-|bfcl-|pydantic-ai)/;

/**
 * Returns one row for the recorded calls that every implementation handles correctly, or none without the data.
 * Measure it last: after hundreds of schemas zod runs slower than it would in an application.
 */
export function measureRecordedCalls<Input>(
  benchmark: Benchmark<Input>,
  tools: RecordedTool[],
  label: "valid" | "invalid",
  transformCall = (call: Call) => call,
): Row[] {
  const allCalls = tools
    .filter((tool) => TOOL_SOURCE_PATTERN.test(tool.source))
    .flatMap((tool) => {
      const testSchema = createTestSchema(tool.schema);
      return tool[label].map((value) => transformCall(createCall(testSchema, value)));
    });
  const calls = allCalls.filter((call) => allImplementationsPass(benchmark, call));
  if (calls.length === 0) return [];
  const name = `real calls, ${calls.length} of ${allCalls.length}`;
  return [{ name, tags: ["real calls"], measurements: runBenchmark(benchmark, calls) }];
}

/** Returns the recorded MCP tools as `tools/list` does, with unique names. */
export function listMcpTools(tools: RecordedTool[]): McpTool[] {
  const mcpTools = tools.filter((tool) => tool.source.startsWith("mcp-"));
  return Array.from(new Map(mcpTools.map((tool) => [tool.name, tool])).values(), (tool) => ({
    name: tool.name,
    description: tool.description,
    inputSchema: tool.schema,
  }));
}
