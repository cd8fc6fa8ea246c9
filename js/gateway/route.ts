// Maps the URL of a client's request to a protocol and an upstream URL.

import type { HttpProtocol } from "../protocols/http-protocol.ts";
import { httpProtocols } from "../protocols/http-protocols.ts";
import { getProviderProfile, type HttpProtocolName } from "../protocols/providers.ts";
import { DEFAULT_PROVIDER } from "../retry/dialect-fallback.ts";
import { GatewayError } from "./errors.ts";
import type { GatewaySettings } from "./options.ts";

const PROTOCOL_NAMES = Object.keys(httpProtocols) as HttpProtocolName[];
const PERCENT_ESCAPE = /%([\da-f]{2})/gi;
const TRAILING_VERSION = /\/v\d\w*$/;

export interface Route {
  protocolName: HttpProtocolName;
  protocol: HttpProtocol;
  /** The path in the form that `normalizePath` returns. */
  path: string;
  /** Whether `protocol` reads the body of a request to this path. */
  isModelEndpoint: boolean;
}

/** On a path that no protocol matches, the protocol determines only credentials and the error format. */
export function resolveRoute({ url, headers }: Request, { provider }: GatewaySettings): Route {
  const path = normalizePath(new URL(url).pathname);
  const matchedName = PROTOCOL_NAMES.find((name) => httpProtocols[name].matchesPath(path));
  const protocolName =
    matchedName ??
    PROTOCOL_NAMES.find((name) => httpProtocols[name].clientHeaders.some((header) => headers.has(header))) ??
    (getProviderProfile(provider ?? DEFAULT_PROVIDER).protocol as HttpProtocolName);
  return {
    protocolName,
    protocol: httpProtocols[protocolName],
    path,
    isModelEndpoint: matchedName !== undefined,
  };
}

/** The client chooses only the path and the query, and the path stays under the upstream's base path. */
export function resolveUpstreamUrl(requestUrl: URL, { protocol }: Route, settings: GatewaySettings): URL {
  const { upstream, apiKey } = settings;
  const { pathname } = requestUrl;
  const basePath = upstream.pathname.replace(/\/+$/, "");
  const prefixes = [
    ...(basePath !== "" || requestUrl.origin === upstream.origin ? [basePath] : []),
    ...(protocol.hasVersionInBaseUrl || TRAILING_VERSION.test(basePath) ? ["/v1"] : []),
  ];
  const prefix = prefixes.find((candidate) => `${pathname}/`.startsWith(`${candidate}/`)) ?? "";
  const remainder = pathname.slice(prefix.length);

  const isDoublyEncoded = decodePath(remainder).search(PERCENT_ESCAPE) >= 0;
  if (isDoublyEncoded || normalizePath(remainder).split("/").includes("..")) {
    throw new GatewayError("invalid_path", "The path must stay under the upstream's base URL.");
  }
  const url = new URL(upstream);
  url.pathname = basePath + remainder;
  url.search = requestUrl.search;
  for (const name of apiKey ? protocol.credentialQueryParameters : []) url.searchParams.delete(name);
  for (const [name, value] of upstream.searchParams) url.searchParams.set(name, value);
  return url;
}

/** An entry of `passthrough` matches the end of a path, so that it applies under any base path. */
export function isPassthroughPath({ path }: Route, { passthrough = [] }: GatewaySettings): boolean {
  return passthrough.some((entry) =>
    `/${path}`.endsWith((entry.startsWith("/") ? "/" : "") + normalizePath(entry)),
  );
}

/** Returns `path` as the most lenient server might read it: decoded, in lower case, and without empty segments. */
function normalizePath(path: string): string {
  return decodePath(path)
    .toLowerCase()
    .split(/[/\\]/)
    .map((segment) => segment.replace(/[;?#\0].*/s, "").trim())
    .filter((segment) => segment !== "" && segment !== ".")
    .join("/");
}

/** Unlike `decodeURIComponent`, it does not throw on an escape that is not UTF-8. */
function decodePath(path: string): string {
  return path.replace(PERCENT_ESCAPE, (_, hex: string) => String.fromCharCode(Number.parseInt(hex, 16)));
}
