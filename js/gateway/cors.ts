// Decides which web pages may call the gateway.

import { GatewayError } from "./errors.ts";

/**
 * Returns the response to a preflight request, and `undefined` for any other. Throws for an origin that is not
 * allowed, since its page could send a request even though it cannot read the response.
 */
export function handleOriginAndPreflight(
  { method, headers, url }: Request,
  origins: readonly string[] = [],
): Response | undefined {
  const origin = headers.get("origin");
  if (origin === null) return undefined;
  if (!origins.includes(origin) && origin !== new URL(url).origin) {
    throw new GatewayError("origin_not_allowed", "The request's origin is not in the gateway's `origins`.");
  }
  const requestedMethod = headers.get("access-control-request-method");
  if (method !== "OPTIONS" || requestedMethod === null) return undefined;
  return new Response(null, {
    status: 204,
    headers: {
      "access-control-allow-methods": requestedMethod,
      "access-control-allow-headers": headers.get("access-control-request-headers") ?? "",
      "access-control-max-age": "600",
    },
  });
}

export function addCorsHeaders(
  request: Request,
  { headers }: Response,
  origins: readonly string[] = [],
): void {
  if (origins.length === 0) return;
  headers.append("vary", "origin");
  const origin = request.headers.get("origin");
  if (origin === null || !origins.includes(origin)) return;
  headers.set("access-control-allow-origin", origin);
  headers.set("access-control-expose-headers", "*");
}
