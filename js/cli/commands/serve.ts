import { createHash, timingSafeEqual } from "node:crypto";
import { once } from "node:events";
import { createServer, type Server } from "node:http";
import type { AddressInfo } from "node:net";
import { Command } from "commander";
import { toNodeHandler } from "srvx/node";
import { providers } from "toolgate";
import { type Gateway, type GatewayOptions, gateway } from "toolgate/gateway";
import { getErrorMessage, UsageError } from "../exit-status.ts";
import {
  addValidationOptions,
  appendValue,
  createIntegerParser,
  createProviderOption,
  formatExamples,
  getValidationOptions,
  type ValidationFlags,
} from "../options.ts";
import { stderr, stdout } from "../output/terminal.ts";
import { logRequest, recordEvent } from "./request-log.ts";

const HOST = "127.0.0.1";
const DEFAULT_PORT = 8787;
const CREDENTIAL_HEADERS = ["authorization", "x-api-key", "x-goog-api-key"];

interface ServeFlags
  extends ValidationFlags,
    Pick<
      GatewayOptions,
      | "provider"
      | "strict"
      | "tries"
      | "repeatable"
      | "passthrough"
      | "allowMissingFinishReason"
      | "maxBodyBytes"
    > {
  upstream: string;
  port: number;
  origin?: string[];
  apiKeyEnv?: string;
  tokenEnv?: string;
}

export function createServeCommand(): Command {
  const command = new Command("serve")
    .description(`Run the gateway on ${HOST}, in front of a provider or a local model`)
    .requiredOption("-u, --upstream <url>", "the provider's base URL")
    .option("--port <port>", "0 selects a free port", createIntegerParser(0, 65_535), DEFAULT_PORT)
    .addOption(
      createProviderOption(
        "the dialect that schemas are converted to",
        providers.filter((name) => name !== "bedrock" && name !== "mcp"),
      ),
    )
    .option("--strict", "use strict mode; default: for OpenAI, and if a tool sets it")
    .option("--no-strict", "do not use strict mode")
    .option("--tries <count>", "the most attempts for one request; default: 3", createIntegerParser(1))
    .option("--repeatable <tool...>", "deliver identical calls of these tools in one turn")
    .option("--allow-missing-finish-reason [model...]", "treat a stream without a finish reason as complete")
    .option("--passthrough <path...>", "forward requests to these paths even if they cannot be validated")
    .option(
      "--max-body-bytes <count>",
      "the size limit of a request or a response; default: 32 MiB",
      createIntegerParser(1),
    )
    .optionsGroup("Access:")
    .option("--origin <origin>", "allow web pages of this origin; repeatable", appendValue)
    .option(
      "--api-key-env <name>",
      "the environment variable with the key to send upstream; default: forward the client's",
    )
    .option(
      "--token-env <name>",
      "with --api-key-env: the environment variable with the key that clients must send",
    );
  return addValidationOptions(command)
    .addHelpText(
      "after",
      formatExamples([
        "toolgate serve --upstream http://127.0.0.1:8080/v1 --provider llama-cpp",
        "toolgate serve --upstream https://api.openai.com/v1 --provider openai --port 9000",
      ]),
    )
    .action(runServe);
}

async function runServe(flags: ServeFlags): Promise<void> {
  const handleRequest = createGateway(flags);
  const server = createServer();
  await once(server.listen(flags.port, HOST), "listening").catch((error) => {
    const reason =
      error.code === "EADDRINUSE" ? "the port is in use; choose another with --port" : error.message;
    throw new UsageError(`cannot listen on ${HOST}:${flags.port}: ${reason}`);
  });
  const { origin } = new URL(`http://${HOST}:${(server.address() as AddressInfo).port}`);
  const upstream = new URL(flags.upstream);
  if (upstream.origin.replace("//localhost", `//${HOST}`) === origin) {
    throw new UsageError("--upstream is the gateway's own address; choose another --port");
  }

  const nodeHandler = toNodeHandler(({ url, method, headers, body, signal }) => {
    // The `Host` header is ignored. Otherwise a page could pass as the same origin through DNS rebinding.
    const { pathname, search } = new URL(url);
    const init = { method, headers, body, signal, duplex: "half" };
    return handleRequest(origin + pathname + search, init).catch((error) => {
      if (!signal.aborted) stderr.printError(getErrorMessage(error));
      return new Response(null, { status: 500 });
    });
  });
  server.on("request", (request, response) => {
    response.once("close", () => server.listening || server.closeIdleConnections());
    logRequest(request, response, () => nodeHandler(request, response));
  });
  const closed = drainOnSignal(server);
  // The upstream's query may contain a key.
  stdout.print(
    `Listening on ${stdout.style(["bold", "cyan"], origin)}, forwarding to ${upstream.origin}${upstream.pathname}`,
  );
  await closed;
}

function createGateway(flags: ServeFlags): Gateway {
  const {
    upstream,
    provider,
    strict,
    tries,
    repeatable,
    passthrough,
    allowMissingFinishReason,
    maxBodyBytes,
  } = flags;
  const options: GatewayOptions = {
    ...{ upstream, provider, strict, tries, repeatable, passthrough, allowMissingFinishReason, maxBodyBytes },
    ...getValidationOptions(flags),
    ...readCredentials(flags),
    origins: flags.origin,
    onEvent: recordEvent,
  };
  try {
    return gateway(options);
  } catch (error) {
    throw new UsageError(getErrorMessage(error));
  }
}

/** Keys are read from the environment, since other users of a machine can read a process's arguments. */
function readCredentials({ apiKeyEnv, tokenEnv }: ServeFlags): Pick<GatewayOptions, "apiKey" | "authorize"> {
  if (apiKeyEnv === undefined && tokenEnv === undefined) return {};
  const apiKey = readVariable("--api-key-env", apiKeyEnv);
  const hashText = (text: string) => createHash("sha256").update(text).digest();
  const tokenHash = hashText(readVariable("--token-env", tokenEnv));
  const isToken = (header: string | null) =>
    timingSafeEqual(hashText(header?.replace(/^Bearer /i, "") ?? ""), tokenHash);
  return {
    apiKey,
    authorize: ({ headers }) => CREDENTIAL_HEADERS.some((name) => isToken(headers.get(name))),
  };
}

/** No message quotes `name`, which may be the key itself by mistake. */
function readVariable(flag: string, name: string | undefined): string {
  if (name === undefined) throw new UsageError("--api-key-env and --token-env must be used together");
  const value = process.env[name];
  if (!value) throw new UsageError(`${flag}: the environment variable is unset or empty`);
  return value;
}

/** The first signal lets the open requests finish, and a second one ends them. */
function drainOnSignal(server: Server): Promise<unknown> {
  const handleSignal = () => {
    if (!server.listening) return server.closeAllConnections();
    server.close();
    stderr.print("Finishing open requests; signal again to stop now.");
  };
  process.on("SIGTERM", handleSignal).on("SIGINT", handleSignal);
  return once(server, "close");
}
