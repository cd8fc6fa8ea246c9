import assert from "node:assert/strict";
import { test } from "node:test";
import { SpanKind, SpanStatusCode } from "@opentelemetry/api";
import {
  BasicTracerProvider,
  InMemorySpanExporter,
  SimpleSpanProcessor,
} from "@opentelemetry/sdk-trace-base";
import { MOCK_API_KEY } from "../support/mock-provider/index.js";
import { createRefundCall } from "./conversations.js";
import {
  createCompletion,
  createTestGateway,
  describeEachVariant,
  refundRequest,
  startConversation,
} from "./support.js";

describeEachVariant((variant) => {
  const createStep = (...amounts) => ({
    calls: amounts.map((amount) => createRefundCall(variant.kind, amount)),
  });
  const script = [createStep(1, 98_765), createStep("25", 25)];

  test("`onEvent` receives each attempt and each call, without arguments or keys", async (t) => {
    const events = [];
    await startConversation(t, variant, script, {
      onEvent: (event) => events.push(event),
    }).conversation.takeTurn();
    assert.deepEqual(
      events.map(({ type, model, callId, outcome, issues, repairs }) => [
        model,
        callId ?? type,
        outcome,
        ...issues,
        ...repairs,
      ]),
      [
        ["m", "attempt", "invalid", "maximum"],
        ["m", "call_0_0", "not-run"],
        ["m", "call_0_1", "rejected", "maximum"],
        ["m", "attempt", "ok", "string-to-number"],
        ["m", "call_1_0", "pending", "string-to-number"],
        ["m", "call_1_1", "duplicate"],
      ],
    );
    assert.deepEqual(
      [events[0].usage, events[1].tool],
      [{ inputTokens: 10, outputTokens: 5 }, "shop.refund"],
    );
    assert.doesNotMatch(
      JSON.stringify(events.map(({ ms: _ms, ...event }) => event)),
      new RegExp(`A1|98765|${MOCK_API_KEY}`),
    );
  });

  test("`tracer` records a client span for each attempt", async (t) => {
    const exporter = new InMemorySpanExporter();
    const tracer = new BasicTracerProvider({ spanProcessors: [new SimpleSpanProcessor(exporter)] }).getTracer(
      "test",
    );
    await startConversation(t, variant, script, { tracer }).conversation.takeTurn();
    const attributes = {
      "gen_ai.operation.name": "chat",
      "gen_ai.provider.name": { anthropic: "anthropic", gemini: "gcp.gen_ai" }[variant.kind] ?? "openai",
      "gen_ai.request.model": "m",
      "gen_ai.usage.input_tokens": 10,
      "gen_ai.usage.output_tokens": 5,
      "server.address": "upstream.test",
    };
    assert.deepEqual(
      exporter.getFinishedSpans().map((span) => [span.name, span.kind, span.status.code, span.attributes]),
      [
        ["chat m", SpanKind.CLIENT, SpanStatusCode.ERROR, { ...attributes, "error.type": "invalid" }],
        ["chat m", SpanKind.CLIENT, SpanStatusCode.UNSET, attributes],
      ],
    );
  });
});

test("an attempt without a call reports why", async () => {
  const moderationError = { message: "Flagged.", metadata: { reasons: ["violence"] } };
  for (const [upstreamResponse, expected] of [
    [Response.json({ error: { message: "Bad key." } }, { status: 401 }), ["auth", 401]],
    [Response.json({ error: moderationError }, { status: 403 }), ["refused", 403]],
    [Response.json({ error: { code: "tool_use_failed" } }, { status: 400 }), ["malformed", undefined]],
    [createCompletion({ content: "No." }), ["missing-call", undefined]],
    [() => Promise.reject(new TypeError("fetch failed")), ["unavailable", undefined]],
  ]) {
    const events = [];
    await createTestGateway([upstreamResponse], { tries: 1, onEvent: (event) => events.push(event) }).post({
      ...refundRequest,
      tool_choice: "required",
    });
    assert.deepEqual(
      events.map(({ outcome, status }) => [outcome, status]),
      [expected],
    );
  }
});
