import assert from "node:assert/strict";
import { describe, test } from "node:test";
import {
  createCall,
  createCallCompletion,
  createChunk,
  createEventStream,
  createSseResponse,
  createTestGateway,
  formatSseEvent,
  INVALID_ARGUMENTS,
  readChunks,
  refundRequest,
  VALID_ARGUMENTS,
} from "./support.js";

const streamRequest = { ...refundRequest, stream: true };
const createCallChunk = (args) => createChunk({ tool_calls: [{ index: 0, ...createCall(args) }] });
const FINISH_CHUNK = createChunk({}, "tool_calls");
const createCallStream = (args, ...leadingChunks) =>
  createEventStream(...leadingChunks, createCallChunk(args), FINISH_CHUNK, "[DONE]");
const collectDeltas = (chunks, field) => chunks.flatMap(({ choices }) => choices?.[0]?.delta?.[field] ?? []);
const DECODED_CALLS = [{ index: 0, ...createCall(VALID_ARGUMENTS, "shop.refund") }];

/**
 * Opens a gateway stream. `send(data)` writes one upstream event and returns the text that the client then
 * receives.
 */
async function openManualStream(init) {
  const { readable, writable } = new TransformStream();
  const writer = writable.getWriter();
  const { post, upstreamRequests } = createTestGateway([
    ({ signal }) => createSseResponse(readable.pipeThrough(new TextEncoderStream(), { signal })),
  ]);
  const reader = (await post(streamRequest, init)).body.pipeThrough(new TextDecoderStream()).getReader();
  const send = async (data) => {
    writer.write(formatSseEvent(data));
    let text = "";
    while (text === "") text += (await reader.read()).value;
    return text;
  };
  return { send, reader, upstreamRequests };
}

test("text is forwarded immediately, and calls are buffered until the stream ends", async () => {
  const { send } = await openManualStream();
  assert.match(await send(createChunk({ content: "On it." })), /On it/);
  assert.equal(await send(createCallChunk(VALID_ARGUMENTS)), ":\n\n");
  assert.equal(await send(FINISH_CHUNK), ":\n\n");
  assert.match(await send("[DONE]"), /shop\.refund.*"finish_reason":"tool_calls".*\[DONE\]/s);
});

test("cancelling the response body aborts the upstream request", async () => {
  const { send, reader, upstreamRequests } = await openManualStream();
  await send(createCallChunk(INVALID_ARGUMENTS));
  await reader.cancel();
  await new Promise(setImmediate);
  assert.deepEqual(
    upstreamRequests.map(({ signal }) => signal.aborted),
    [true],
  );
});

test("aborting `signal` rejects the read with an AbortError, as fetch does", async () => {
  const controller = new AbortController();
  const { send, reader } = await openManualStream({ signal: controller.signal });
  await send(createCallChunk(INVALID_ARGUMENTS));
  controller.abort();
  await assert.rejects(reader.read(), { name: "AbortError" });
});

test("a retry's calls are appended to the first attempt's text, under the first completion id", async () => {
  const retryChunks = [
    createChunk({ content: "Sorry." }),
    createCallChunk(VALID_ARGUMENTS),
    FINISH_CHUNK,
  ].map((chunk) => ({
    ...chunk,
    id: "two",
  }));
  const { post } = createTestGateway([
    createCallStream(INVALID_ARGUMENTS, createChunk({ content: "On it." })),
    createEventStream(...retryChunks),
  ]);
  const chunks = await readChunks(await post(streamRequest));
  assert.deepEqual(collectDeltas(chunks, "content"), ["On it."]);
  assert.deepEqual(collectDeltas(chunks, "tool_calls"), DECODED_CALLS);
  assert.deepEqual(new Set(chunks.map(({ id }) => id)), new Set(["one"]));
  assert.deepEqual(chunks.at(-1).toolgate, { attempts: 2, repairs: [] });
});

test("a retry's text is forwarded if the retry has no calls", async () => {
  const { post } = createTestGateway([
    createCallStream(INVALID_ARGUMENTS, createChunk({ content: "On it. " })),
    createEventStream(createChunk({ content: "How much?" }, "stop")),
  ]);
  const chunks = await readChunks(await post(streamRequest));
  assert.deepEqual(collectDeltas(chunks, "content"), ["On it. ", "How much?"]);
  assert.deepEqual(
    chunks.flatMap(({ choices }) => choices[0].finish_reason ?? []),
    ["stop"],
  );
});

test("SSE events can be split at any byte, use CRLF and omit the final blank line", async () => {
  const text = [createChunk({ content: "é€😀" }), createCallChunk(VALID_ARGUMENTS), FINISH_CHUNK]
    .map(formatSseEvent)
    .join("")
    .trim();
  const bytes = new TextEncoder().encode(text.replaceAll("\n", "\r\n"));
  const body = ReadableStream.from(Array.from(bytes, (byte) => Uint8Array.of(byte)));
  const chunks = await readChunks(await createTestGateway([createSseResponse(body)]).post(streamRequest));
  assert.deepEqual(
    [collectDeltas(chunks, "content"), collectDeltas(chunks, "tool_calls")],
    [["é€😀"], DECODED_CALLS],
  );
});

test("unknown fields and number literals are preserved, and `usage` stays in its original chunk", async () => {
  const first = JSON.stringify(createChunk({ reasoning_content: "Hm." })).replace(
    "{",
    '{"seed":12345678901234567891,',
  );
  const last = { ...FINISH_CHUNK, x_groq: { id: "g" }, usage: { total_tokens: 3 } };
  const response = await createTestGateway([
    createEventStream(first, createCallChunk(VALID_ARGUMENTS), last, "[DONE]"),
  ]).post(streamRequest);
  assert.ok((await response.clone().text()).includes("12345678901234567891"));
  const chunks = await readChunks(response);
  assert.deepEqual(collectDeltas(chunks, "reasoning_content"), ["Hm."]);
  assert.deepEqual([chunks.at(-1).x_groq, chunks.at(-1).usage], [last.x_groq, last.usage]);
});

test("a fragmented custom tool call is assembled and forwarded", async () => {
  const firstFragment = { index: 0, id: "q", type: "custom", custom: { name: "sql", input: "SELECT" } };
  const fragmentChunks = [firstFragment, { index: 0, custom: { input: " 1" } }].map((fragment) =>
    createChunk({ tool_calls: [fragment] }),
  );
  const response = await createTestGateway([createEventStream(...fragmentChunks, FINISH_CHUNK)]).post({
    ...streamRequest,
    tools: [{ type: "custom", custom: { name: "sql" } }],
  });
  assert.deepEqual(collectDeltas(await readChunks(response), "tool_calls"), [
    { ...firstFragment, custom: { name: "sql", input: "SELECT 1" } },
  ]);
});

test("a response is validated even if the upstream ignores `stream`", async () => {
  assert.equal(
    (await createTestGateway([createCallCompletion(createCall(INVALID_ARGUMENTS))]).post(streamRequest))
      .status,
    422,
  );
  assert.equal(
    (
      await readChunks(
        await createTestGateway([() => createCallStream(INVALID_ARGUMENTS)]).post(refundRequest),
      )
    ).at(-1).error.code,
    "invalid_tool_call",
  );
});

describe("a stream ends with an error event, and forwards no call, after", () => {
  const createChoiceChunk = (extra) => ({
    choices: [{ ...createCallChunk(INVALID_ARGUMENTS).choices[0], ...extra }],
  });
  const createInfiniteStream = (text) => () =>
    createSseResponse(new ReadableStream({ pull: (body) => body.enqueue(new TextEncoder().encode(text)) }));
  const CASES = {
    "a call that remains invalid": [[() => createCallStream(INVALID_ARGUMENTS)], "invalid_tool_call"],
    "a missing `finish_reason`": [
      [() => createEventStream(createCallChunk(VALID_ARGUMENTS), "[DONE]")],
      "upstream_malformed",
    ],
    "an end of stream without `finish_reason` or [DONE]": [
      [createEventStream(createCallChunk(VALID_ARGUMENTS))],
      "upstream_unreachable",
    ],
    "more arguments following `finish_reason`": [
      [
        () =>
          createEventStream(
            createCallChunk(VALID_ARGUMENTS),
            FINISH_CHUNK,
            createChunk({ tool_calls: [{ index: 0, function: { arguments: INVALID_ARGUMENTS } }] }),
          ),
      ],
      "invalid_tool_call",
    ],
    "a chunk with both `message` and `delta`": [
      [
        () =>
          createEventStream(
            createChoiceChunk({
              delta: { content: "Hi", ...createCallChunk(INVALID_ARGUMENTS).choices[0].delta },
              message: { tool_calls: [createCall(INVALID_ARGUMENTS)] },
            }),
            FINISH_CHUNK,
          ),
      ],
      "invalid_tool_call",
    ],
    "an invalid call in a second choice": [
      [() => createEventStream(createChoiceChunk({ index: 1, finish_reason: "tool_calls" }), FINISH_CHUNK)],
      "invalid_tool_call",
    ],
    "a legacy `function_call`": [
      [
        createEventStream(
          createChunk({ function_call: createCall(INVALID_ARGUMENTS).function }),
          FINISH_CHUNK,
        ),
      ],
      "upstream_malformed",
    ],
    "an event that is not JSON": [
      [createEventStream(createCallChunk(VALID_ARGUMENTS), "{oops", FINISH_CHUNK)],
      "upstream_malformed",
    ],
    "an upstream error event": [
      [createEventStream({ ...createCallChunk(VALID_ARGUMENTS), error: { code: "busy" } })],
      "busy",
    ],
    "an upstream error on a retry": [
      [createCallStream(INVALID_ARGUMENTS), Response.json({ error: { code: "slow_down" } }, { status: 429 })],
      "slow_down",
    ],
    "an HTML error page on a retry": [
      [createCallStream(INVALID_ARGUMENTS), new Response("<html>", { status: 503 })],
      "upstream_malformed",
    ],
    "a call of infinite length": [
      [createInfiniteStream(formatSseEvent(createCallChunk("x".repeat(500))))],
      "upstream_too_large",
    ],
    "a line of infinite length": [[createInfiniteStream(`data: ${"x".repeat(500)}`)], "upstream_too_large"],
  };
  for (const [name, [responses, code]] of Object.entries(CASES)) {
    test(name, async () => {
      const chunks = await readChunks(
        await createTestGateway(responses, { maxBodyBytes: 10_000 }).post(streamRequest),
      );
      assert.equal(chunks.pop().error.code, code);
      assert.doesNotMatch(JSON.stringify(chunks), /amount|refund/);
    });
  }
});
