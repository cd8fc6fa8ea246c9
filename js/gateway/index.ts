import { addCorsHeaders, handleOriginAndPreflight } from "./cors.ts";
import { GatewayError } from "./errors.ts";
import { ModelEndpoint } from "./model-endpoint.ts";
import { type Gateway, type GatewayOptions, resolveOptions } from "./options.ts";
import { proxyOtherPath } from "./proxy.ts";
import { type Route, resolveRoute, resolveUpstreamUrl } from "./route.ts";
import { UpstreamConnection } from "./upstream.ts";

export type { GatewayEvent } from "./events.ts";
export type { Gateway, GatewayOptions };

/**
 * Returns a `fetch` function that proxies Chat Completions, Responses, Messages and generateContent requests. It
 * converts their schemas, and delivers only the calls and structured output that are valid against them.
 *
 * ```ts
 * const client = new OpenAI({ fetch: gateway({ upstream: "https://api.openai.com/v1" }) });
 * ```
 */
export function gateway(options: GatewayOptions): Gateway {
  const settings = resolveOptions(options);
  const { authorize, origins } = settings;
  const modelEndpoint = new ModelEndpoint(settings);

  async function handleRequest(request: Request, signal: AbortSignal, route: Route): Promise<Response> {
    const preflightResponse = handleOriginAndPreflight(request, origins);
    if (preflightResponse) return preflightResponse;
    if (authorize && (await authorize(request)) !== true) {
      throw new GatewayError("unauthorized", "The gateway did not authorize this request.");
    }
    const url = resolveUpstreamUrl(new URL(request.url), route, settings);
    const connection = new UpstreamConnection(request, signal, url, route.protocol, settings);
    return route.isModelEndpoint
      ? modelEndpoint.handleRequest(request, route, connection)
      : proxyOtherPath(request, route, connection, settings);
  }

  return async (input: string | URL | Request, initOrEnv?: unknown, workerContext?: unknown) => {
    const init = workerContext === undefined ? (initOrEnv as RequestInit | undefined) : undefined;
    const request = input instanceof Request && !init ? input : new Request(input, init);
    const route = resolveRoute(request, settings);
    // Node ties a copied signal to the lifetime of its request, which a stream may outlast.
    const response = await handleRequest(request, init?.signal ?? request.signal, route).catch((error) => {
      if (error instanceof GatewayError) return error.toResponse(route.protocol);
      throw error;
    });
    addCorsHeaders(request, response, origins);
    return response;
  };
}
