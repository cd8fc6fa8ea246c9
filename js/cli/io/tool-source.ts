// Loads the tools of each INPUT.

import type { ParseFailure } from "toolgate";
import { parseToolInput, readToolInput, type ToolInput } from "toolgate/input";
import { UsageError } from "../exit-status.ts";
import { formatLocation, getTextPosition } from "../output/position.ts";
import { stderr } from "../output/terminal.ts";
import { getFileLabel, readTextFile, STDIN_PATH } from "./files.ts";
import { importTools, isModulePath } from "./import-module.ts";
import { listToolsOverHttp, listToolsOverStdio, type McpListing } from "./mcp-server.ts";

export interface ToolSource {
  label: string;
  /** Undefined for standard input and for a server. */
  filePath: string | undefined;
  input: ToolInput;
}

export interface McpFlags {
  mcpCommand?: string;
  mcpUrl?: string;
  mcpHeader?: string[];
}

/** `argumentName` is how the command's usage refers to `paths`. */
export async function loadToolSources(
  paths: string[],
  { mcpCommand, mcpUrl, mcpHeader }: McpFlags,
  argumentName = "INPUT",
): Promise<ToolSource[]> {
  if (mcpHeader && mcpUrl === undefined) throw new UsageError("--mcp-header requires --mcp-url");
  const sources: ToolSource[] = [];
  for (const path of paths) sources.push(await loadFile(path));
  if (mcpCommand !== undefined) sources.push(readListing(await listToolsOverStdio(mcpCommand)));
  if (mcpUrl !== undefined) sources.push(readListing(await listToolsOverHttp(mcpUrl, mcpHeader)));
  if (sources.length === 0) throw new UsageError(`expected ${argumentName}, --mcp-command or --mcp-url`);
  return sources;
}

export async function loadToolSource(
  path: string | undefined,
  flags: McpFlags,
  argumentName = "INPUT",
): Promise<ToolSource> {
  if ([path, flags.mcpCommand, flags.mcpUrl].filter((value) => value !== undefined).length > 1) {
    throw new UsageError(`expected only one of ${argumentName}, --mcp-command and --mcp-url`);
  }
  const [source] = await loadToolSources(path === undefined ? [] : [path], flags, argumentName);
  return source as ToolSource;
}

async function loadFile(path: string): Promise<ToolSource> {
  if (isModulePath(path)) return createSource(path, path, await importTools(path));
  const label = getFileLabel(path);
  const text = await readTextFile(path);
  if (text.trim() === "") throw new UsageError(`${label}: the input is empty`);
  const input = parseToolInput(text);
  const formatOffset = (offset: number | undefined) =>
    formatLocation(label, offset === undefined ? {} : getTextPosition(text, offset));
  if (!input.ok) {
    const { range, message = "" } = input.issues[0] ?? {};
    throw new UsageError(`${formatOffset(range?.start)}: ${message.replace(/^line \d+, column \d+: /, "")}`);
  }
  for (const [code, [first]] of Map.groupBy(input.repairs, ({ code }) => code)) {
    stderr.printWarning(
      `${formatOffset(first?.range?.start)}: not valid JSON; read with the repair "${code}"`,
    );
  }
  return createSource(label, path === STDIN_PATH ? undefined : path, input);
}

function readListing({ serverName, tools }: McpListing): ToolSource {
  const label = `mcp:${serverName}`;
  if (tools.length === 0) throw new UsageError(`${label}: the server lists no tools`);
  return createSource(label, undefined, readToolInput({ tools }));
}

function createSource(
  label: string,
  filePath: string | undefined,
  input: ToolInput | ParseFailure,
): ToolSource {
  if (!input.ok) throw new UsageError(`${label}: ${input.issues[0]?.message}`);
  return { label, filePath, input };
}
