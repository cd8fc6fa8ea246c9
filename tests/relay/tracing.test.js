import assert from "node:assert/strict";
import { test } from "node:test";
import { context, SpanKind, SpanStatusCode } from "@opentelemetry/api";
import { AsyncLocalStorageContextManager } from "@opentelemetry/context-async-hooks";
import {
  BasicTracerProvider,
  InMemorySpanExporter,
  SimpleSpanProcessor,
} from "@opentelemetry/sdk-trace-base";
import { createMockRelay, PROTOCOLS } from "./scenarios/support.js";
import { amountSchema, createPayStep, createPayTool, messages, pluck, routeByModel } from "./support.js";

context.setGlobalContextManager(new AsyncLocalStorageContextManager().enable());

function createTracer() {
  const exporter = new InMemorySpanExporter();
  const provider = new BasicTracerProvider({ spanProcessors: [new SimpleSpanProcessor(exporter)] });
  return { tracer: provider.getTracer("test"), getSpans: () => exporter.getFinishedSpans() };
}

test("run records its requests and calls as children of one span, without arguments or messages", async () => {
  const { tracer, getSpans } = createTracer();
  const script = routeByModel({
    a: { status: 500, message: "SECRET" },
    b: [createPayStep({ amount: 5, note: "SECRET" }), "SECRET"],
  });
  const { llm } = createMockRelay(PROTOCOLS.anthropic, script, { models: ["a", "b"], tracer });
  await llm.run({ messages, tools: [createPayTool({ run: () => tracer.startSpan("query").end() }).pay] });

  const spans = getSpans();
  const getParentName = (child) =>
    spans.find((span) => span.spanContext().spanId === child.parentSpanContext?.spanId)?.name;
  assert.deepEqual(
    spans.map((span) => [span.name, getParentName(span)]),
    [
      ["chat a", "invoke_agent"],
      ["chat b", "invoke_agent"],
      ["query", "execute_tool pay"],
      ["execute_tool pay", "invoke_agent"],
      ["chat b", "invoke_agent"],
      ["invoke_agent", undefined],
    ],
  );
  const [failed, succeeded] = spans;
  assert.deepEqual(
    [failed.status.code, failed.attributes["error.type"], succeeded.kind],
    [SpanStatusCode.ERROR, "unavailable", SpanKind.CLIENT],
  );
  assert.deepEqual(succeeded.attributes, {
    "gen_ai.operation.name": "chat",
    "gen_ai.provider.name": "anthropic",
    "gen_ai.request.model": "b",
    "gen_ai.response.finish_reasons": ["stop"],
    "gen_ai.usage.input_tokens": 10,
    "gen_ai.usage.output_tokens": 5,
  });
  assert.doesNotMatch(
    JSON.stringify(spans.map(({ attributes, events, status }) => [attributes, events, status])),
    /SECRET|sk-/,
  );
});

test("extract accepts a `tracer` for one call, and records its failure reason", async () => {
  const { tracer, getSpans } = createTracer();
  await createMockRelay(PROTOCOLS.chat, ['{"amount": 0}']).llm.extract({
    messages,
    schema: amountSchema,
    tries: 1,
    tracer,
  });
  assert.deepEqual(pluck(getSpans(), "name"), ["chat a", "invoke_agent"]);
  assert.equal(getSpans()[1].attributes["error.type"], "tries");
});
