import { toStrictJsonSchema } from "openai/lib/transform";
import { toolkit } from "toolgate";
import { computeTimeRatio, type Section } from "../section.ts";
import { measureTasks } from "../timing.ts";
import { listMcpTools, type McpTool } from "../workloads/recorded.ts";

const TOOL_COUNT = 100;

const convertWithToolgate = (listing: McpTool[]) => toolkit(listing, { provider: "openai" }).definitions;

const convertWithOpenai = (listing: McpTool[]) =>
  listing.map(({ name, description, inputSchema }) => ({
    type: "function",
    function: { name, description, strict: true, parameters: toStrictJsonSchema(inputSchema) },
  }));

/** openai's transform throws on many schemas, such as any with an optional, non-nullable property. */
function isSupportedByOpenai(tool: McpTool): boolean {
  try {
    convertWithOpenai([tool]);
    return true;
  } catch {
    return false;
  }
}

/** Takes evenly spaced tools, so that every server is represented. */
function sampleTools(tools: McpTool[]): McpTool[] {
  const step = Math.max(1, Math.floor(tools.length / TOOL_COUNT));
  return tools.filter((_, index) => index % step === 0).slice(0, TOOL_COUNT);
}

let listingCount = 0;

function createTasks(listing: McpTool[]): Record<string, () => unknown> {
  const { length } = convertWithToolgate(listing);
  if (length !== listing.length) throw new Error(`expected ${listing.length} definitions, got ${length}`);
  const json = JSON.stringify(listing);
  return {
    "toolgate, same tools": () => convertWithToolgate(listing),
    "toolgate, new tools"() {
      const $comment = String(listingCount++);
      return convertWithToolgate(
        listing.map((tool) => ({ ...tool, inputSchema: { ...tool.inputSchema, $comment } })),
      );
    },
    "JSON.parse": () => JSON.parse(json),
  };
}

export default {
  title: `${TOOL_COUNT} MCP tools, from a listing to OpenAI's strict definitions`,
  unit: "µs",
  workerd: true,

  measure({ tools }) {
    if (tools.length === 0) return [];
    const mcpTools = listMcpTools(tools);
    const supportedTools = sampleTools(mcpTools.filter(isSupportedByOpenai));
    return [
      { name: "any tools", measurements: measureTasks(createTasks(sampleTools(mcpTools))) },
      {
        name: "tools that the openai package converts",
        measurements: measureTasks({
          ...createTasks(supportedTools),
          openai: () => convertWithOpenai(supportedTools),
        }),
      },
    ];
  },

  getTargets: (rows) => [
    {
      name: "same tools, times the time of JSON.parse",
      value: computeTimeRatio(rows, "toolgate, same tools", "JSON.parse"),
      max: 3,
    },
    {
      name: "new tools, times the time of JSON.parse",
      value: computeTimeRatio(rows, "toolgate, new tools", "JSON.parse"),
    },
    {
      name: "new tools, times the time of openai",
      value: computeTimeRatio(rows.slice(1), "toolgate, new tools", "openai"),
    },
  ],
} satisfies Section;
