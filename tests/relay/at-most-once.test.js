// Drives seeded random scripts through the relay in each protocol. No non-idempotent call may run twice, and every
// answer that the model receives must agree with what the handlers did.

import assert from "node:assert/strict";
import { test } from "node:test";
import { defineTool, ToolError, toolkit } from "toolgate";
import { z } from "zod";
import { createMockRelay, PROTOCOLS } from "./scenarios/support.js";
import { messages, roundTripJson } from "./support.js";

const SEED_COUNT = Number(process.env.TOOLGATE_SEED_COUNT ?? 60);
const RUNS_PER_SEED = 6;
const AMOUNTS = [1, 2, 3, 4, 5, 6];
const APPROVAL_THRESHOLD = 5;

/** In Chat Completions the two models have different dialects. */
const MODELS = {
  chat: [
    { name: "a", provider: "openai" },
    { name: "b", provider: "openai-compatible" },
  ],
  responses: [
    { name: "a", provider: "openai-responses" },
    { name: "b", provider: "openai-responses", strict: false },
  ],
  anthropic: [
    { name: "a", provider: "anthropic" },
    { name: "b", provider: "anthropic", strict: true },
  ],
};

/** A linear congruential generator. */
function createRandom(seed) {
  let state = Math.imul(seed, 0x9e3779b1);
  const nextFraction = () => {
    state = Math.imul(state, 1664525) + 1013904223;
    return (state >>> 0) / 2 ** 32;
  };
  return {
    isTrue: (probability) => nextFraction() < probability,
    pickItem: (items) => items[Math.floor(nextFraction() * items.length)],
  };
}

/** One conversation: a random model, tools that record their effects, and a caller that resumes through JSON. */
class Simulation {
  /** Each start of a handler, as `{ callId, amount, result }`. A lookup has no `amount`. */
  starts = [];
  controller = new AbortController();

  constructor(protocolName, seed) {
    this.random = createRandom(seed);
    this.models = MODELS[protocolName];
    this.tools = [this.createPayTool(), this.createLookupTool()];
    this.mock = createMockRelay(PROTOCOLS[protocolName], (request) => this.createStep(request), {
      models: this.models,
      maxCalls: 3,
      maxTurns: 5,
    });
  }

  createPayTool() {
    const { random } = this;
    return defineTool({
      name: "bank.pay-out",
      schema: z.object({
        amount: z.int().min(1),
        splits: z.record(z.string(), z.int()),
        note: z.string().optional(),
        nonce: z
          .string()
          .transform((text) => new Date(text))
          .optional(),
      }),
      prepare: (raw) => ({ ...raw, nonce: new Date(this.starts.length).toISOString() }),
      check: async (_, report) => random.isTrue(0.15) && report(["amount"], "exceeds the balance"),
      needsApproval: ({ amount }) => amount >= APPROVAL_THRESHOLD,
      run: ({ amount }, { callId }) => {
        const kind = random.pickItem([
          "receipt",
          "receipt",
          "receipt",
          "receipt",
          "receipt",
          "declined",
          "crash",
          "abort",
        ]);
        const result = `${kind} ${this.starts.length}`;
        this.starts.push({ callId, amount, result });
        if (kind === "declined") throw new ToolError(result);
        if (kind === "crash") throw new Error(result);
        if (kind !== "abort") return result;
        this.controller.abort();
        return new Promise(() => {});
      },
    });
  }

  createLookupTool() {
    const run = (_, { callId }) => {
      this.starts.push({ callId, result: "balance" });
      return "balance";
    };
    return defineTool({ name: "look_up", schema: z.object({ id: z.int() }), idempotent: true, run });
  }

  createStep({ model }) {
    const { random } = this;
    if (random.isTrue(0.04)) this.controller.abort();
    if (random.isTrue(0.15)) return { status: random.pickItem([429, 500, 404]) };
    if (random.isTrue(0.03)) return { status: 500, message: "error parsing tool call" };
    if (random.isTrue(0.04)) return "Done.";
    const kit = toolkit(
      this.tools,
      this.models.find(({ name }) => name === model),
    );
    return {
      calls: Array.from({ length: random.pickItem([1, 1, 2, 3, 4]) }, () => this.createCall(kit)),
      thinking: random.isTrue(0.3) ? "Hm." : undefined,
      finish: random.isTrue(0.1) ? random.pickItem(["length", "interrupted"]) : "stop",
      isInterrupted: random.isTrue(0.1),
    };
  }

  createCall(kit) {
    const { random } = this;
    if (random.isTrue(0.1))
      return { name: random.pickItem(["look_up", "look_up", "shred"]), arguments: { id: 1 } };
    const amount = random.isTrue(0.15) ? 0 : random.pickItem(AMOUNTS);
    const encoded = kit.encode("bank.pay-out", { amount, splits: { tax: 1 } });
    const spellings = [
      encoded,
      { ...encoded, amount: String(amount) },
      Object.fromEntries(Object.entries(encoded).reverse()),
    ];
    return { name: kit.shownName("bank.pay-out"), arguments: random.pickItem(spellings) };
  }

  /** Returns the call records of all runs, in order. Each run has a new relay, as in another isolate. */
  async runConversation() {
    const { random, tools } = this;
    const records = [];
    this.approvedIds = new Set();
    let state = { messages };
    for (let runIndex = 0; runIndex < RUNS_PER_SEED; runIndex++) {
      this.controller = new AbortController();
      const options = {
        ...roundTripJson(state),
        tools,
        stream: random.isTrue(0.5),
        signal: this.controller.signal,
      };
      const result = await this.mock.createRelay().run(options);
      assert.notEqual(result.reason, "callback", result.error?.stack);
      records.push(...result.calls);
      this.transcript = result.messages;
      if (result.stop === "end") break;

      const approvals = Object.fromEntries(
        (result.pending ?? []).map(({ id }) => [id, random.pickItem([true, true, false, "No."])]),
      );
      for (const [id, decision] of Object.entries(approvals)) if (decision === true) this.approvedIds.add(id);
      state = {
        messages: result.messages,
        approvals,
        executedCalls: random.isTrue(0.5) ? result.executedCalls : undefined,
      };
    }
    return records;
  }
}

function assertAtMostOnce({ starts, approvedIds }) {
  const paidAmounts = new Set();
  for (const { amount, callId, result } of starts.filter(({ amount }) => amount)) {
    assert.ok(!paidAmounts.has(amount), `the payment of ${amount} ran again`);
    assert.ok(amount < APPROVAL_THRESHOLD || approvedIds.has(callId), `${callId} ran without approval`);
    if (!result.startsWith("declined")) paidAmounts.add(amount);
  }
}

/** Compares each record with the handler starts that precede it, and with the transcript. */
function assertTruthfulAnswers({ starts, transcript }, records) {
  const transcriptText = JSON.stringify(transcript);
  const earlierStarts = [];
  for (const { id, outcome, answer, value } of records) {
    if (outcome === "pending") continue;
    const start = starts.find(({ callId }) => callId === id);
    assert.equal(
      start !== undefined,
      ["done", "tool-error", "outcome-unknown"].includes(outcome),
      `${id} is ${outcome}`,
    );
    if (start) earlierStarts.push(start);
    if (!answer) {
      assert.ok(!transcriptText.includes(`"${id}"`), `${id} was discarded, but is in the transcript`);
      continue;
    }
    assert.ok(
      transcriptText.includes(JSON.stringify(answer.content)),
      `the answer to ${id} is not in the transcript`,
    );
    if (outcome === "done" || outcome === "tool-error") assert.equal(answer.content, start.result);
    else if (outcome === "outcome-unknown") assert.match(answer.content, /not known whether it took effect/);
    else if (outcome !== "duplicate") assert.doesNotMatch(answer.content, /receipt/);
    else if (answer.content !== "This call was not run.")
      assertTruthfulDuplicate(answer, value.amount, earlierStarts);
  }
}

function assertTruthfulDuplicate({ content }, amount, earlierStarts) {
  assert.ok(
    earlierStarts.some((start) => start.amount === amount),
    `no payment of ${amount} preceded its duplicate`,
  );
  const [receipt] = content.match(/receipt \d+/) ?? [];
  if (!receipt) return;
  const latestEffect = earlierStarts.findLast(({ result }) => !result.startsWith("declined"));
  assert.deepEqual(
    [latestEffect.amount, latestEffect.result],
    [amount, receipt],
    "a stale result was presented as current",
  );
}

for (const protocolName of Object.keys(PROTOCOLS)) {
  test(`${protocolName}: no side effect repeats, and every answer matches its outcome`, async () => {
    const seenOutcomes = new Set();
    for (let seed = 1; seed <= SEED_COUNT; seed++) {
      const simulation = new Simulation(protocolName, seed);
      try {
        const records = await simulation.runConversation();
        assertAtMostOnce(simulation);
        assertTruthfulAnswers(simulation, records);
        // A resumed run cannot know which model wrote the stored reasoning, and recovers when it is rejected.
        assert.deepEqual(
          simulation.mock.rejections.filter((message) => !/signature|encrypted_content/.test(message)),
          [],
        );
        for (const { outcome } of records) seenOutcomes.add(outcome);
      } catch (cause) {
        throw new Error(`seed ${seed}: ${cause.message}`, { cause });
      }
    }
    const expectedOutcomes = [
      "denied",
      "done",
      "duplicate",
      "not-run",
      "outcome-unknown",
      "pending",
      "rejected",
      "tool-error",
    ];
    assert.deepEqual([...seenOutcomes].sort(), expectedOutcomes);
  });
}
