import assert from "node:assert/strict";
import { describe, test } from "node:test";
import { setImmediate as nextTick } from "node:timers/promises";
import { SpanKind, SpanStatusCode } from "@opentelemetry/api";
import {
  BasicTracerProvider,
  InMemorySpanExporter,
  SimpleSpanProcessor,
} from "@opentelemetry/sdk-trace-base";
import { APICallError, generateText, jsonSchema, streamText, tool, wrapLanguageModel } from "ai";
import { MockLanguageModelV4 } from "ai/test";
import { toolgateMiddleware } from "toolgate/ai-sdk";
import { z } from "zod";
import { createCallPart, createMockModel } from "./support.js";

const SECRET = "DE89370400440532013000";

function createObservers() {
  const exporter = new InMemorySpanExporter();
  const tracer = new BasicTracerProvider({ spanProcessors: [new SimpleSpanProcessor(exporter)] }).getTracer(
    "test",
  );
  const events = [];
  const getSpans = () => nextTick().then(() => exporter.getFinishedSpans());
  return { events, getSpans, options: { tracer, onEvent: (event) => events.push(event) } };
}

for (const api of [generateText, streamText]) {
  describe(api.name, () => {
    test("records events and a span, without arguments or unknown names", async () => {
      const { events, getSpans, options } = createObservers();
      const content = [
        createCallPart("pay", { cents: "1", iban: SECRET }, "a"),
        createCallPart("pay", { cents: 1, iban: SECRET }, "b"),
        createCallPart("pay", { cents: SECRET }, "c"),
        createCallPart(SECRET, {}, "d"),
      ];
      const usage = { inputTokens: { total: 7 }, outputTokens: { total: 3 } };
      const { model } = createMockModel(content, { provider: "openai.chat", options, usage });
      const tools = {
        pay: tool({ inputSchema: z.object({ cents: z.int(), iban: z.string() }) }),
        broken: tool({ inputSchema: jsonSchema({ $ref: "#/nowhere" }) }),
      };
      await (await api({ model, tools, prompt: "Hi" })).steps;

      assert.deepEqual(
        events.map(({ type, callId, tool, outcome }) => [type, callId, tool, outcome]),
        [
          ["skipped", undefined, "broken", undefined],
          ["attempt", undefined, undefined, "invalid"],
          ["call", "a", "pay", "pending"],
          ["call", "b", "pay", "duplicate"],
          ["call", "c", "pay", "rejected"],
          ["call", "d", undefined, "rejected"],
        ],
      );
      assert.deepEqual(
        [events[1].model, events[1].usage, events[2].repairs.length],
        [model.modelId, { inputTokens: 7, outputTokens: 3 }, 1],
      );
      const [span, ...otherSpans] = await getSpans();
      assert.deepEqual([span.name, span.kind, otherSpans], [`chat ${model.modelId}`, SpanKind.CLIENT, []]);
      assert.deepEqual(
        [span.attributes["gen_ai.usage.output_tokens"], span.attributes["error.type"]],
        [3, "invalid"],
      );
      assert.ok(!JSON.stringify([events, span.attributes]).includes(SECRET));
    });

    test("records a failed request, and the SDK receives its error", async () => {
      const { events, getSpans, options } = createObservers();
      const error = new APICallError({ message: SECRET, url: "", requestBodyValues: {}, statusCode: 401 });
      const rejectRequest = () => Promise.reject(error);
      const baseModel = new MockLanguageModelV4({ doGenerate: rejectRequest, doStream: rejectRequest });
      const model = wrapLanguageModel({ model: baseModel, middleware: toolgateMiddleware(options) });
      const errors = [];
      const run = async () =>
        (await api({ model, prompt: "Hi", onError: (event) => errors.push(event.error) })).steps;
      await run().catch((thrown) => errors.push(thrown));

      assert.equal(errors[0], error);
      assert.deepEqual(
        events.map(({ outcome, status }) => [outcome, status]),
        [["auth", 401]],
      );
      assert.deepEqual(
        (await getSpans()).map(({ status }) => status),
        [{ code: SpanStatusCode.ERROR }],
      );
    });
  });
}

test("cancelling a stream cancels its source and ends its span", async () => {
  const { getSpans, options } = createObservers();
  const { promise: cancellation, resolve: cancel } = Promise.withResolvers();
  const baseModel = new MockLanguageModelV4({ doStream: { stream: new ReadableStream({ cancel }) } });
  const model = wrapLanguageModel({ model: baseModel, middleware: toolgateMiddleware(options) });
  const { stream } = await model.doStream({ prompt: [] });
  assert.equal((await getSpans()).length, 0);
  await stream.cancel("closed");
  assert.deepEqual([await cancellation, (await getSpans()).length], ["closed", 1]);
});
