// A scripted provider that speaks Chat Completions, Responses, Messages and generateContent, streamed or not.
// It shares no code with the adapters, and responds with 400 to a history that a real server would reject.

import { anthropicMessages } from "./anthropic-messages.js";
import { gemini } from "./gemini.js";
import { openAiChat } from "./openai-chat.js";
import { openAiResponses } from "./openai-responses.js";
import { InvalidRequestError } from "./shared.js";

export const MOCK_API_KEY = "sk-mock-0123456789";

const protocols = {
  "openai-chat": openAiChat,
  "openai-responses": openAiResponses,
  "anthropic-messages": anthropicMessages,
  gemini,
};

/**
 * `script` is a list with one step for each valid request, or a function from the recorded request to a step.
 * A step is a `Response`, a string of text, or an object with any of these fields:
 *
 * - `text`, and `thinking`, which is signed where the protocol has signatures.
 * - `calls`: `{ name, arguments, id, namespace }`. String `arguments` are sent verbatim if the format allows it.
 * - `finish`: `"stop"`, `"length"`, `"refusal"`, or any other value to send verbatim.
 * - `usage`: `{ input, output }`. Default: 10 and 5.
 * - `isInterrupted`: the stream ends before the finish reason.
 * - `status`, with an optional `message` or a complete `body`, and `headers`: an error response.
 *
 * With `requiresAlternatingRoles`, Chat requests must suit the templates of Gemma and Mistral.
 */
export function createMockProvider(script, { apiKey = MOCK_API_KEY, ...options } = {}) {
  /** `{ protocol, url, headers, body, model, isStream }` for each request, valid or not. */
  const requests = [];
  /** The reason for each request that was rejected. */
  const rejections = [];
  const state = { ...options, storedResponses: new Map() };
  let stepCount = 0;

  async function fetch(input, init) {
    const request = new Request(input, init);
    const url = new URL(request.url);
    const [name, protocol] = Object.entries(protocols).find(([, { path }]) => path.test(url.pathname)) ?? [];
    if (!protocol)
      return Response.json({ error: { message: `no route for ${url.pathname}` } }, { status: 404 });

    const body = await request.json();
    const model = body.model ?? /models\/([^:]+)/.exec(url.pathname)?.[1];
    const isStream = body.stream === true || url.pathname.endsWith(":streamGenerateContent");
    const recorded = { protocol: name, url, headers: request.headers, body, model, isStream };
    requests.push(recorded);
    const respondWithError = (status, message) =>
      Response.json(protocol.writeError(status, message), { status });

    const presentedKey = protocol.readApiKey(request.headers, url);
    if (presentedKey !== apiKey) return respondWithError(401, `Incorrect API key: ${presentedKey}`);
    try {
      protocol.validateRequest(recorded, state);
    } catch (error) {
      if (!(error instanceof InvalidRequestError)) throw error;
      rejections.push(error.message);
      return respondWithError(400, error.message);
    }

    const stepIndex = stepCount++;
    const step = Array.isArray(script) ? script[stepIndex] : await script(recorded, stepIndex);
    if (step === undefined) {
      rejections.push(`the script has no step ${stepIndex}`);
      return respondWithError(400, rejections.at(-1));
    }
    if (step instanceof Response) return step;
    if (step.status) {
      const errorBody = step.body ?? protocol.writeError(step.status, step.message ?? "Scripted error");
      return Response.json(errorBody, { status: step.status, headers: step.headers });
    }
    const turn = createTurn(step, stepIndex);
    const response = protocol.writeResponse(turn, recorded, state);
    if (!isStream) return Response.json(response, { headers: step.headers });
    return createEventStream(protocol.writeEvents(response, turn, recorded), protocol, step.headers);
  }

  return { fetch, requests, rejections, apiKey };
}

function createTurn(step, index) {
  const { calls = [], usage, ...fields } = typeof step === "string" ? { text: step } : step;
  return {
    finish: "stop",
    ...fields,
    index,
    usage: { input: 10, output: 5, ...usage },
    calls: calls.map(({ arguments: input = {}, ...call }, callIndex) => ({
      id: `call_${index}_${callIndex}`,
      ...call,
      argumentsText: typeof input === "string" ? input : JSON.stringify(input),
    })),
  };
}

/** Each event is a chunk of its own. */
function createEventStream(events, { hasEventNames }, headers) {
  const encoder = new TextEncoder();
  const remaining = events.values();
  const body = new ReadableStream({
    pull(controller) {
      const { done, value: event } = remaining.next();
      if (done) return controller.close();
      const data = typeof event === "string" ? event : JSON.stringify(event);
      controller.enqueue(encoder.encode(`${hasEventNames ? `event: ${event.type}\n` : ""}data: ${data}\n\n`));
    },
  });
  return new Response(body, { headers: { "content-type": "text/event-stream", ...headers } });
}
