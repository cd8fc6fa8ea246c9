import assert from "node:assert/strict";
import { test } from "node:test";
import { readServerError } from "../../js/protocols/server-error.ts";

const groqError = {
  code: "tool_use_failed",
  message: "Failed to call a function.",
  failed_generation: "<function=pay>{",
};

for (const [description, status, body, kind, failedGeneration] of [
  ["Groq's rejected call", 400, { error: groqError }, "malformed", "<function=pay>{"],
  ["the error object that an SDK's exception holds", 400, groqError, "malformed", "<function=pay>{"],
  [
    "Groq's rejected output",
    400,
    { error: { code: "json_validate_failed", failed_generation: "{a" } },
    "malformed",
    "{a",
  ],
  [
    "Groq's error through OpenRouter",
    400,
    {
      error: {
        code: 400,
        message: "Provider returned error",
        metadata: { raw: JSON.stringify({ error: groqError }) },
      },
    },
    "malformed",
    "<function=pay>{",
  ],
  [
    "Ollama's parse error",
    500,
    { error: `error parsing tool call: raw='{"a":1}]', err=invalid character` },
    "malformed",
    '{"a":1}]',
  ],
  [
    "llama.cpp's parse error",
    500,
    { error: { code: 500, message: "Failed to parse tool call arguments as JSON" } },
    "malformed",
  ],
  [
    "OpenRouter's moderation",
    403,
    { error: { code: 403, message: "Flagged", metadata: { reasons: ["violence"] } } },
    "refusal",
  ],
  ["Azure's content filter", 400, { error: { code: "content_filter", message: "Filtered" } }, "refusal"],
  ["a rejected key", 403, { error: { message: "Forbidden" } }, "auth"],
  ["an exhausted quota", 429, { error: { code: "insufficient_quota", message: "No credit" } }, "auth"],
  ["an unknown model", 404, { error: { message: "No such model" } }, "model-not-found"],
  [
    "OpenAI's context limit",
    400,
    { error: { code: "context_length_exceeded", message: "Too long" } },
    "context-length",
  ],
  [
    "Anthropic's context limit",
    400,
    { type: "error", error: { message: "prompt is too long: 9 tokens > 8" } },
    "context-length",
  ],
  [
    "Gemini's context limit",
    400,
    [{ error: { message: "The input token count (9) exceeds the maximum" } }],
    "context-length",
  ],
  ["an invalid parameter", 400, { error: { message: "Unknown parameter" } }, "bad-request"],
  ["an error under status 200", 200, { error: { code: 400, message: "Unknown parameter" } }, "bad-request"],
  ["a rate limit", 429, { error: { message: "Slow down" } }, "unavailable"],
  ["a body that is not JSON", 502, "<html>", "unavailable"],
]) {
  test(`readServerError classifies ${description} as ${kind}`, () => {
    const error = readServerError(body, status);
    assert.deepEqual([error.kind, error.failedGeneration], [kind, failedGeneration]);
  });
}

test("readServerError includes the cause that OpenRouter reports in `metadata.raw`", () => {
  const error = {
    code: 400,
    message: "Provider returned error",
    metadata: { raw: "json_schema is not supported" },
  };
  assert.equal(readServerError({ error }).message, "Provider returned error: json_schema is not supported");
});
