import { ModelRequest } from "./model-request.ts";
import { type MiddlewareOptions, validateOptions } from "./options.ts";
import type { CallParams, Middleware, StreamResult } from "./sdk-types.ts";
import { StreamValidator } from "./validate-stream.ts";

export type { MiddlewareEvent } from "./events.ts";
export type { ValidationMetadata } from "./metadata.ts";
export type { Middleware, MiddlewareOptions };

/**
 * Converts the schemas of each request for the provider, and repairs or refuses the calls and the structured
 * output of each response.
 *
 * ```ts
 * const model = wrapLanguageModel({ model: openai("gpt-5"), middleware: toolgateMiddleware() });
 * ```
 */
export function toolgateMiddleware(options: MiddlewareOptions = {}): Middleware {
  validateOptions(options);
  // The SDK passes the result of `transformParams` to the wrapper of the same request.
  const requestByParams = new WeakMap<CallParams, ModelRequest>();

  function getRequest(params: CallParams): ModelRequest {
    const request = requestByParams.get(params);
    if (!request) throw new TypeError("`params` must come from `transformParams`: use `wrapLanguageModel`");
    return request;
  }

  return {
    specificationVersion: "v4",

    async transformParams({ params, model }) {
      const request = new ModelRequest(params, model, options);
      requestByParams.set(request.wireParams, request);
      return request.wireParams as typeof params;
    },

    async wrapGenerate({ params, doGenerate }) {
      const request = getRequest(params);
      return request.observer.observeRequest(async () => {
        const result = await request.validateResponse(await doGenerate());
        return { ...result, warnings: [...result.warnings, ...request.warnings] };
      });
    },

    wrapStream: async ({ params, doStream }) => streamResponse(getRequest(params), doStream),
  };
}

/** Resolves when the stream starts. The span lasts until it ends, and later errors reach the SDK through it. */
function streamResponse<R extends StreamResult>(
  request: ModelRequest,
  doStream: () => PromiseLike<R>,
): Promise<R> {
  const { promise, resolve, reject } = Promise.withResolvers<R>();
  async function pipeResponse(): Promise<void> {
    const result = await doStream();
    const { readable, writable } = new TransformStream(new StreamValidator(request));
    resolve({ ...result, stream: readable });
    await result.stream.pipeTo(writable);
  }
  request.observer.observeRequest(pipeResponse).catch(reject);
  return promise;
}
