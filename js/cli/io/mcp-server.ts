// Lists the tools of a live MCP server through the official client, which is an optional peer dependency.

import type { Transport } from "@modelcontextprotocol/client";
import { jsonSchemaValidator } from "toolgate/mcp";
import manifest from "toolgate/package.json" with { type: "json" };
import type { McpClient } from "../../mcp/client.ts";
import { listAllTools } from "../../mcp/list-tools.ts";
import { getErrorMessage, UsageError } from "../exit-status.ts";

const MAX_STDERR_LENGTH = 2000;

/** The client's own schema would reject a whole listing for one broken tool, which is a finding here. */
const PASS_THROUGH_SCHEMA = {
  "~standard": { version: 1, vendor: "toolgate", validate: (value: unknown) => ({ value }) },
} as const;

export interface McpListing {
  /** The server's own name, since a command or a URL may contain a secret. */
  serverName: string;
  tools: unknown[];
}

export async function listToolsOverStdio(commandLine: string): Promise<McpListing> {
  const { StdioClientTransport } = await import("@modelcontextprotocol/client/stdio").catch(
    throwMissingClient,
  );
  const [command, flag] = process.platform === "win32" ? ["cmd.exe", "/c"] : ["sh", "-c"];
  const env = process.env as Record<string, string>;
  const transport = new StdioClientTransport({ command, args: [flag, commandLine], env, stderr: "pipe" });
  let serverOutput = "";
  transport.stderr?.on("data", (chunk) => {
    serverOutput = `${serverOutput}${chunk}`.slice(-MAX_STDERR_LENGTH);
  });
  return listTools(transport).catch((error) => {
    throw new UsageError(`--mcp-command: ${getErrorMessage(error)}\n${serverOutput}`.trimEnd());
  });
}

export async function listToolsOverHttp(url: string, headerLines: string[] = []): Promise<McpListing> {
  const { StreamableHTTPClientTransport } = await import("@modelcontextprotocol/client").catch(
    throwMissingClient,
  );
  const parsedUrl = URL.parse(url);
  if (!parsedUrl || !/^https?:$/.test(parsedUrl.protocol) || parsedUrl.username || parsedUrl.password) {
    throw new UsageError("--mcp-url must be an http or https URL without credentials");
  }
  const headers = Object.fromEntries(headerLines.map(parseHeader));
  return listTools(new StreamableHTTPClientTransport(parsedUrl, { requestInit: { headers } })).catch(
    (error) => {
      throw new UsageError(`--mcp-url: ${getErrorMessage(error.cause ?? error)}`);
    },
  );
}

async function listTools(transport: Transport): Promise<McpListing> {
  const { Client } = await import("@modelcontextprotocol/client");
  const client = new Client({ name: "toolgate", version: manifest.version }, { jsonSchemaValidator });
  const requestPage = (params: Record<string, unknown> | undefined) =>
    client.request({ method: "tools/list", params }, PASS_THROUGH_SCHEMA);
  try {
    await client.connect(transport);
    const tools = await listAllTools({ listTools: requestPage } as McpClient, {});
    return { serverName: client.getServerVersion()?.name ?? "server", tools };
  } finally {
    await client.close();
  }
}

function parseHeader(line: string): [string, string] {
  const [, name, value] = /^([\w-]+):\s*([ -~]*)$/.exec(line) ?? [];
  if (name === undefined || value === undefined)
    throw new UsageError('--mcp-header must have the form "Name: value"');
  return [name, value];
}

function throwMissingClient(error: NodeJS.ErrnoException): never {
  if (error.code !== "ERR_MODULE_NOT_FOUND") throw error;
  throw new UsageError(
    "reading an MCP server requires its client: npm install --save-dev @modelcontextprotocol/client",
  );
}
