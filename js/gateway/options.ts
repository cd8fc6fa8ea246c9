import { type ObserverOptions, validateObservers } from "../execution/options.ts";
import { httpProtocols } from "../protocols/http-protocols.ts";
import { getProviderProfile } from "../protocols/providers.ts";
import type { ValidationOptions } from "../tool/options.ts";
import { type Provider, providers } from "../types/provider.ts";
import { validateIntegerOption } from "../util/integer-option.ts";
import type { GatewayEvent } from "./events.ts";

/** The request size limit of Anthropic's API. */
const DEFAULT_MAX_BODY_BYTES = 32 * 1024 * 1024;

export type GatewayProvider = Exclude<Provider, "bedrock" | "mcp">;

export interface GatewayOptions
  extends Omit<ValidationOptions, "defaults" | "schemas">,
    ObserverOptions<GatewayEvent> {
  /** The provider's base URL, such as `https://api.openai.com/v1` or `https://api.anthropic.com`. */
  upstream: string | URL;
  /** The dialect that schemas are converted to, in requests of this provider's protocol. */
  provider?: GatewayProvider | undefined;
  /** Default: true for OpenAI, and for a request that sets it on a tool. */
  strict?: boolean | undefined;
  /** Whether known formats are asserted. Default: `"lenient"`, which also accepts what Pydantic accepts. */
  formats?: ValidationOptions["formats"];
  /** The maximum number of attempts for one client request. Default: 3. */
  tries?: number | undefined;
  /** The names of the tools whose identical calls in one turn are all delivered. */
  repeatable?: readonly string[] | undefined;
  /** Whether calls that the model wrote as text are delivered as tool calls. Default: false. */
  textCalls?: boolean | undefined;
  /** Whether a stream that ends in `[DONE]` without a finish reason is complete: for all models, or those listed. */
  allowMissingFinishReason?: boolean | readonly string[] | undefined;
  /** The paths on which a request that cannot be validated is forwarded instead of refused, such as `/responses`. */
  passthrough?: readonly string[] | undefined;
  /** Admits a request by returning `true`. It must not read the body. */
  authorize?: ((request: Request) => boolean | Promise<boolean>) | undefined;
  /** Sent upstream in place of the caller's credentials. It requires `authorize`. */
  apiKey?: string;
  /** The origins whose pages may call the gateway, such as `https://app.example.com`. Default: none. */
  origins?: readonly string[] | undefined;
  /** The size limit of a request to a model, and of a response that is buffered for validation. Default: 32 MiB. */
  maxBodyBytes?: number | undefined;
  /** Sends the upstream requests. Default: the global `fetch`. */
  fetch?: ((url: string, init: RequestInit) => Promise<Response>) | undefined;
}

/** A `fetch` function, and the `fetch` handler of a Worker. */
export interface Gateway {
  (request: Request, env: unknown, context: unknown): Promise<Response>;
  (input: string | URL | Request, init?: RequestInit): Promise<Response>;
}

export interface GatewaySettings extends GatewayOptions {
  upstream: URL;
  tries: number;
  maxBodyBytes: number;
}

/** Validates `options` and applies the defaults. No error message quotes `apiKey` or `upstream`. */
export function resolveOptions(options: GatewayOptions): GatewaySettings {
  const { provider, repeatable, passthrough, allowMissingFinishReason } = options;
  const gatewayProviders = providers.filter((name) => getProviderProfile(name).protocol in httpProtocols);
  if (provider !== undefined && !gatewayProviders.includes(provider)) {
    throw new TypeError(
      `\`provider\` must be one of ${gatewayProviders.join(", ")}; got ${String(provider)}`,
    );
  }
  validateCredentials(options);
  validateObservers(options);
  validateList(repeatable, /./, "`repeatable` must be an array of tool names");
  validateList(passthrough, /^[/:]/, '`passthrough` must be an array of paths that start with "/" or ":"');
  if (typeof allowMissingFinishReason !== "boolean") {
    validateList(
      allowMissingFinishReason,
      /./,
      "`allowMissingFinishReason` must be a boolean or an array of models",
    );
  }
  validateList(
    options.origins,
    /^[a-z][a-z\d+.-]*:\/\/[^/*\s]+$/,
    "`origins` must be an array of origins such as https://app.example.com, with no path or `*`",
  );
  return {
    ...options,
    upstream: parseUpstream(options.upstream),
    tries: validateIntegerOption("tries", options.tries ?? 3),
    maxBodyBytes: validateIntegerOption("maxBodyBytes", options.maxBodyBytes ?? DEFAULT_MAX_BODY_BYTES),
  };
}

function validateList(list: unknown, itemPattern: RegExp, message: string): void {
  const isValidItem = (item: unknown) => typeof item === "string" && itemPattern.test(item);
  if (list !== undefined && !(Array.isArray(list) && list.every(isValidItem))) throw new TypeError(message);
}

function validateCredentials(options: GatewayOptions): void {
  const { authorize, apiKey } = options;
  if (authorize !== undefined && typeof authorize !== "function") {
    throw new TypeError(`\`authorize\` must be a function, got ${typeof authorize}`);
  }
  if (apiKey !== undefined && !authorize) throw new TypeError("`authorize` is required when `apiKey` is set");
  // With an unset secret, the token that the caller sent for the gateway would be forwarded to the upstream.
  if ("apiKey" in options && !(typeof apiKey === "string" && /^[!-~]+$/.test(apiKey))) {
    throw new TypeError("`apiKey` is unset or empty, or contains a space or a line break");
  }
}

function parseUpstream(upstream: string | URL): URL {
  const url = URL.parse(upstream);
  if (!url || !/^https?:$/.test(url.protocol)) throw new TypeError("`upstream` must be an http or https URL");
  if (url.username || url.password)
    throw new TypeError("`upstream` must contain no credentials: use `apiKey`");
  return url;
}
