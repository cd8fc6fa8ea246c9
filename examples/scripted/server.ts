// A mock OpenAI-compatible server on loopback. Every response comes from a script.

import { once } from "node:events";
import { createServer, type IncomingMessage, type ServerResponse } from "node:http";
import type { AddressInfo } from "node:net";
import { json } from "node:stream/consumers";
import { createChunks, createCompletion, type ScriptedResponse } from "./completions.ts";
import { type ChatRequest, validateRequest } from "./validation.ts";

export type { ChatRequest };

/** A response or a simulated failure. A string is shorthand for `{ text }`. */
export type Step = string | (ScriptedResponse & Failure);

interface Failure {
  status?: number;
  headers?: Record<string, string>;
  /** The message of an error body. */
  error?: string;
  /** Sent instead of a completion: a string as HTML, any other value as JSON. */
  body?: unknown;
  /** The connection hangs, is destroyed, or is closed cleanly with an incomplete body. */
  fail?: "hang" | "drop" | "end";
  /** The fraction of the body sent before `fail`, from 0 to 1. Default: nothing, not even the headers. */
  after?: number;
}

/** Steps to run in order, or a function that returns each. `signal` aborts when the client disconnects. */
export type Script =
  | readonly Step[]
  | ((request: ChatRequest, context: { index: number; signal: AbortSignal }) => Step | Promise<Step>);

export interface ScriptedServer extends AsyncDisposable {
  baseURL: string;
  /** The only API key that the server accepts. */
  apiKey: string;
  /** The body of each request that reached the script. */
  requests: ChatRequest[];
  /** The error message for each rejected request. */
  refusals: string[];
  close(): Promise<void>;
}

/** With `record: false`, `requests` stays empty. */
export async function startScripted(
  script: Script,
  { apiKey = "sk-scripted-key", record = true } = {},
): Promise<ScriptedServer> {
  const requests: ChatRequest[] = [];
  const refusals: string[] = [];
  let stepCount = 0;

  async function handleRequest(incoming: IncomingMessage, response: ServerResponse): Promise<void> {
    const rejectRequest = (status: number, error: string) => {
      refusals.push(error);
      sendError(response, { status, error });
    };
    const key = incoming.headers.authorization?.replace("Bearer ", "");
    if (key !== apiKey) return rejectRequest(401, `Incorrect API key provided: ${key}.`);
    if (incoming.url !== "/v1/chat/completions")
      return rejectRequest(404, `There is nothing at ${incoming.url}.`);
    const disconnectController = new AbortController();
    response.on("close", () => response.writableEnded || disconnectController.abort());
    const request = (await json(incoming)) as ChatRequest;
    const [validationError] = validateRequest(request);
    if (validationError) return rejectRequest(400, validationError);

    if (record) requests.push(request);
    const index = stepCount++;
    const step =
      typeof script === "function"
        ? await script(request, { index, signal: disconnectController.signal })
        : script[index];
    if (step === undefined) return rejectRequest(400, "The script has no more answers.");
    sendStep(typeof step === "string" ? { text: step } : step, request, index, response);
  }

  const server = createServer((incoming, response) => {
    response.setHeader("server", "scripted");
    handleRequest(incoming, response).catch((error) =>
      sendError(response, { status: 400, error: String(error) }),
    );
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  const close = async () => {
    server.close().closeAllConnections();
    await once(server, "close");
  };
  const baseURL = `http://127.0.0.1:${(server.address() as AddressInfo).port}/v1`;
  return { baseURL, apiKey, requests, refusals, close, [Symbol.asyncDispose]: close };
}

function sendStep(
  step: ScriptedResponse & Failure,
  request: ChatRequest,
  index: number,
  response: ServerResponse,
): void {
  const completion = createCompletion(step, request, index);
  if (typeof step.body === "string") sendBody(response, step, "text/html", step.body);
  else if (step.body !== undefined) sendBody(response, step, "application/json", JSON.stringify(step.body));
  else if (step.status || step.error) sendError(response, step);
  else if (request.stream)
    sendBody(response, step, "text/event-stream", formatSseEvents(createChunks(completion, request)));
  else sendBody(response, step, "application/json", JSON.stringify(completion));
}

function formatSseEvents(chunks: object[]): string {
  return [...chunks.map((chunk) => JSON.stringify(chunk)), "[DONE]"]
    .map((data) => `data: ${data}\n\n`)
    .join("");
}

function sendError(response: ServerResponse, failure: Failure): void {
  const error = { message: failure.error ?? "The script says to fail.", type: "scripted_error" };
  sendBody(response, failure, "application/json", JSON.stringify({ error }));
}

function sendBody(response: ServerResponse, failure: Failure, contentType: string, body: string): void {
  const { status = 200, headers, fail, after } = failure;
  const interruptResponse = () => {
    if (fail === "drop") response.destroy();
    else if (fail !== "hang") response.end();
  };
  response.writeHead(status, { "content-type": contentType, ...headers });
  if (!fail) response.end(body);
  else if (after === undefined) interruptResponse();
  else response.write(body.slice(0, Math.floor(body.length * after)), interruptResponse);
}
