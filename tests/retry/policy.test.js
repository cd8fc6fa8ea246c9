import assert from "node:assert/strict";
import { test } from "node:test";
import { RetryPolicy } from "../../js/retry/policy.ts";

const createValidCall = (name = "pay") => ({ name, arguments: "{}", ok: true });
const createInvalidCall = (text, name = "pay", reason = "invalid") => ({
  name,
  arguments: text,
  ok: false,
  reason,
});

function createAttempt({ finish = "stop", outputTokens = 5, calls = [], ...fields } = {}) {
  return { response: { finishReason: { unified: finish }, usage: { outputTokens } }, calls, ...fields };
}

/** Returns the action after each attempt, as its values joined by spaces. */
function decideActions(attempts, policy = new RetryPolicy()) {
  return attempts.map((attempt) => Object.values(policy.decideNextAction(createAttempt(attempt))).join(" "));
}

const invalidAttempts = ["a", "b", "c"].map((text) => ({ calls: [createInvalidCall(text)] }));

test("each kind of failed attempt is retried until `maxAttempts`", () => {
  for (const [attempts, retry, failure] of [
    [invalidAttempts, "send-feedback invalid", "fail tries invalid"],
    [Array(3).fill({ isCallMissing: true }), "send-feedback missing-call", "fail tries missing-call"],
    [Array(3).fill({ finish: "malformed" }), "send-feedback malformed", "fail tries malformed"],
    [Array(3).fill({ finish: "length" }), "resend length", "fail truncated length"],
    [Array(3).fill({ finish: "incomplete" }), "resend incomplete", "fail truncated incomplete"],
    [
      Array(3).fill({ calls: [createInvalidCall("{", "pay", "truncated")] }),
      "send-feedback invalid",
      "fail truncated invalid",
    ],
  ]) {
    assert.deepEqual(decideActions(attempts), [retry, retry, failure]);
  }
});

test("a refusal, a server error and a repeated invalid call fail at once", () => {
  assert.deepEqual(decideActions([{ finish: "refusal" }, { finish: "error" }]), [
    "fail refused refusal",
    "fail refused error",
  ]);
  assert.equal(decideActions([invalidAttempts[0], invalidAttempts[0]]).at(-1), "fail repeated invalid");
});

test("with `perTool`, only a valid call to the same tool resets its count", () => {
  const decideLast = (name) => {
    const attempts = invalidAttempts.toSpliced(2, 0, { calls: [createValidCall(name)] });
    return decideActions(attempts, new RetryPolicy({ perTool: true })).at(-1);
  };
  assert.deepEqual(
    [decideLast("pay"), decideLast("search")],
    ["send-feedback invalid", "fail tries invalid"],
  );
});

test("the token limit doubles only after an attempt that reached it", () => {
  for (const [attempts, expected] of [
    [[{ finish: "length", tokenLimit: 100 }], 200],
    [
      [
        { finish: "length", tokenLimit: 100 },
        { finish: "length", tokenLimit: 200 },
      ],
      400,
    ],
    [[{ finish: "length", outputTokens: 4096 }], 8192],
    [[{ finish: "length", outputTokens: 20 }], undefined],
    [[{ finish: "incomplete", tokenLimit: 100 }], undefined],
  ]) {
    const policy = new RetryPolicy();
    decideActions(attempts, policy);
    assert.equal(policy.tokenLimit, expected);
  }
});

test("a rejected token limit is a truncation only if the policy raised it", () => {
  const policy = new RetryPolicy();
  const error = { kind: "bad-request", message: "max_tokens is too large" };
  assert.equal(policy.checkRequestError(error), undefined);
  decideActions([{ finish: "length", tokenLimit: 100 }], policy);
  assert.equal(policy.checkRequestError(error).reason, "truncated");
  assert.equal(policy.checkRequestError({ kind: "auth", message: "Invalid token" }), undefined);
});
