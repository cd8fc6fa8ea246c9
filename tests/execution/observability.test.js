import assert from "node:assert/strict";
import { after, describe, test } from "node:test";
import { setImmediate as nextTick } from "node:timers/promises";
import { context, SpanKind, SpanStatusCode } from "@opentelemetry/api";
import { AsyncLocalStorageContextManager } from "@opentelemetry/context-async-hooks";
import {
  BasicTracerProvider,
  InMemorySpanExporter,
  SimpleSpanProcessor,
} from "@opentelemetry/sdk-trace-base";
import { createPayToolkit, getOutcomes } from "../support/provider-formats.js";
import { createDistinctCalls, createResponse, createThrower, executeOneCall } from "./support.js";

const SECRET = "DE89370400440532013000";
const response = createResponse(
  `{amount: 1, note: "${SECRET}"}`,
  { amount: SECRET, [SECRET]: 1 },
  [SECRET, {}],
  { amount: 2, note: SECRET },
);
const run = ({ amount, note }) => (amount === 2 ? createThrower(new Error(note))() : note);

describe("`onEvent`", () => {
  test("receives one event for each call, without arguments or unknown names", async () => {
    const events = [];
    const { calls } = await createPayToolkit({ run }).kit.execute(response, {
      onEvent: (event) => events.push(event),
    });
    assert.deepEqual(
      events.map(({ type, callId, tool, outcome }) => [type, callId, tool, outcome]),
      [
        ["call", "call_0", "pay", "done"],
        ["call", "call_1", "pay", "rejected"],
        ["call", "call_2", undefined, "rejected"],
        ["call", "call_3", "pay", "outcome-unknown"],
      ],
    );
    assert.deepEqual([events[0].repairs, events[0].ms], [[calls[0].repairs[0].code], calls[0].ms]);
    assert.deepEqual(events[1].issues.toSorted(), ["type", "unknown-key"]);
    assert.ok(!JSON.stringify(events).includes(SECRET));
  });

  test("reports a pending call once", async () => {
    const outcomes = [];
    await executeOneCall({ needsApproval: true }, { onEvent: ({ outcome }) => outcomes.push(outcome) });
    assert.deepEqual(outcomes, ["pending"]);
  });

  test("an error from the listener is logged, and does not affect the execution", async (t) => {
    const logError = t.mock.method(console, "error", () => {});
    const onEvent = createThrower(new Error("listener"));
    const execution = await createPayToolkit().kit.execute(createDistinctCalls(2), { onEvent });
    await nextTick();
    assert.deepEqual([getOutcomes(execution), logError.mock.callCount()], [["done", "done"], 2]);
  });
});

describe("`tracer`", () => {
  context.setGlobalContextManager(new AsyncLocalStorageContextManager().enable());
  after(() => context.disable());

  function createTracer() {
    const exporter = new InMemorySpanExporter();
    const provider = new BasicTracerProvider({ spanProcessors: [new SimpleSpanProcessor(exporter)] });
    return { tracer: provider.getTracer("test"), getSpans: () => exporter.getFinishedSpans() };
  }

  test("records an execute_tool span for each call, without arguments or error messages", async () => {
    const { tracer, getSpans } = createTracer();
    await createPayToolkit({ run }).kit.execute(response, { tracer });
    const spans = getSpans();
    assert.deepEqual(spans[0].attributes, {
      "gen_ai.operation.name": "execute_tool",
      "gen_ai.tool.name": "pay",
      "gen_ai.tool.call.id": "call_0",
      "gen_ai.tool.type": "function",
      "toolgate.outcome": "done",
    });
    assert.deepEqual(
      spans.map(({ name, kind, status, attributes }) => [name, kind, status.code, attributes["error.type"]]),
      [
        ["execute_tool pay", SpanKind.INTERNAL, SpanStatusCode.UNSET, undefined],
        ["execute_tool pay", SpanKind.INTERNAL, SpanStatusCode.ERROR, "rejected"],
        ["execute_tool", SpanKind.INTERNAL, SpanStatusCode.ERROR, "rejected"],
        ["execute_tool pay", SpanKind.INTERNAL, SpanStatusCode.ERROR, "outcome-unknown"],
      ],
    );
    const recorded = spans.map(({ name, attributes, events, status }) => [name, attributes, events, status]);
    assert.ok(!JSON.stringify(recorded).includes(SECRET));
  });

  test("concurrent handlers run inside their own spans, which are children of the caller's", async () => {
    const { tracer, getSpans } = createTracer();
    const { kit } = createPayToolkit({
      run: (_, { callId }) => nextTick().then(() => tracer.startSpan(callId).end()),
    });
    await tracer.startActiveSpan("request", async (span) => {
      await kit.execute(createDistinctCalls(2), { tracer, concurrency: 2 });
      span.end();
    });
    const getParent = (child) =>
      getSpans().find((span) => span.spanContext().spanId === child.parentSpanContext.spanId);
    for (const callId of ["call_0", "call_1"]) {
      const toolSpan = getParent(getSpans().find((span) => span.name === callId));
      assert.deepEqual(
        [toolSpan.attributes["gen_ai.tool.call.id"], getParent(toolSpan).name],
        [callId, "request"],
      );
    }
  });

  test("a span processor that throws does not affect the execution", async (t) => {
    t.mock.method(console, "error", () => {});
    for (const hook of ["onStart", "onEnd"]) {
      const processor = { onStart() {}, onEnd() {}, [hook]: createThrower(new Error(hook)) };
      const tracer = new BasicTracerProvider({ spanProcessors: [processor] }).getTracer("test");
      const { kit, paid } = createPayToolkit();
      const execution = await kit.execute(createDistinctCalls(2), { tracer });
      assert.deepEqual([getOutcomes(execution), paid.length], [["done", "done"], 2]);
    }
    await nextTick();
  });
});
