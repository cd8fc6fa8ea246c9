// Logs one line for each request. It has names, codes and counts, and never a body, a header or a query.

import { AsyncLocalStorage } from "node:async_hooks";
import type { IncomingMessage, ServerResponse } from "node:http";
import type { GatewayEvent } from "toolgate/gateway";
import { formatNumber } from "../output/format.ts";
import { escapeText, stderr } from "../output/terminal.ts";

const MAX_FIELD_LENGTH = 200;

const requestEvents = new AsyncLocalStorage<GatewayEvent[]>();

/** Attributes `event` to the request that is being handled. */
export function recordEvent(event: GatewayEvent): void {
  requestEvents.getStore()?.push(event);
}

/** Calls `handleRequest`, and logs the request when its response has ended. */
export function logRequest(
  request: IncomingMessage,
  response: ServerResponse,
  handleRequest: () => unknown,
): void {
  const events: GatewayEvent[] = [];
  const startTime = performance.now();
  response.once("close", () => {
    const [path = ""] = (request.url ?? "").split("?", 1);
    const isSuccess = response.writableFinished && response.statusCode < 400;
    const status = response.writableFinished ? String(response.statusCode) : "aborted";
    const fields = [
      stderr.style("dim", new Date().toISOString()),
      `${request.method} ${formatField(path)}`,
      stderr.style(isSuccess ? "green" : "red", status),
      `${formatNumber(Math.round(performance.now() - startTime))}ms`,
      ...formatAttempts(events),
    ];
    stderr.print(fields.join(" "));
  });
  requestEvents.run(events, handleRequest);
}

function formatAttempts(events: GatewayEvent[]): string[] {
  const attempts = events.filter((event) => event.type === "attempt");
  const valuesByField = {
    model: attempts.slice(0, 1).map(({ model }) => model),
    attempts: attempts.map(({ outcome }) => outcome),
    tools: attempts.at(-1)?.tools ?? [],
    repairs: [...new Set(attempts.flatMap(({ repairs }) => repairs))],
    issues: [...new Set(attempts.flatMap(({ issues }) => issues))],
  };
  return Object.entries(valuesByField)
    .filter(([, values]) => values.some(Boolean))
    .map(([field, values]) => stderr.style("dim", `${field}=`) + formatField(values.join(",")));
}

function formatField(text: string): string {
  const truncated = text.slice(0, MAX_FIELD_LENGTH);
  return escapeText(/[\s"]/.test(truncated) ? JSON.stringify(truncated) : truncated);
}
