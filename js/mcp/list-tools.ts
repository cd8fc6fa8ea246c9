// Follows the pagination of `tools/list`, which version 1 of the SDK leaves to its caller.

import { asJsonObject } from "../util/json-object.ts";
import type { McpClient, McpToolDefinition } from "./client.ts";

/** The JSON-RPC error code with which a server rejects a cursor. */
const INVALID_PARAMS = -32602;

export interface ListOptions {
  /** The timeout of each request to the server, in milliseconds. Default: the client's own. */
  timeout?: number | undefined;
  /** Aborts the `tools/list` requests. A tool call uses the signal from `execute`. */
  signal?: AbortSignal | undefined;
  /** `mcpTools` rejects if `tools/list` has more pages. Default: 100. */
  maxPages?: number | undefined;
  /** `mcpTools` rejects if the server has more tools. Default: 10,000. */
  maxTools?: number | undefined;
}

/**
 * A cursor is opaque, so `""` is requested like any other. Some servers use it to mark the last page instead;
 * they respond to it with an error or with the first page, either of which ends the listing.
 */
export async function listAllTools(client: McpClient, options: ListOptions): Promise<McpToolDefinition[]> {
  const { maxPages = 100, maxTools = 10_000, signal, timeout } = options;
  const visitedCursors = new Set<string>();
  let tools: McpToolDefinition[] = [];
  let cursor: string | undefined;

  for (;;) {
    const page = await client
      .listTools(cursor === undefined ? undefined : { cursor }, { signal, timeout })
      .catch((error) => {
        if (cursor !== "" || asJsonObject(error).code !== INVALID_PARAMS) throw error;
      });
    if (!page || (cursor === "" && page.tools.length > 0 && page.tools[0]?.name === tools[0]?.name))
      return tools;
    tools = tools.concat(page.tools);
    if (tools.length > maxTools) {
      throw new RangeError(`the server lists more than ${maxTools} tools (maxTools)`);
    }
    if (typeof page.nextCursor !== "string" || (cursor === "" && page.nextCursor === "")) return tools;
    cursor = page.nextCursor;
    if (visitedCursors.has(cursor)) {
      throw new Error("tools/list pagination does not terminate: the server repeated a `nextCursor`");
    }
    if (visitedCursors.add(cursor).size >= maxPages && cursor !== "") {
      throw new RangeError(`the server lists more than ${maxPages} pages of tools (maxPages)`);
    }
  }
}
