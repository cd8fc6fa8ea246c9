// The dialect in which schemas are sent if no `provider` is named.

import assert from "node:assert/strict";
import { test } from "node:test";
import {
  createChunk,
  createCompletion,
  createEventStream,
  createTestGateway,
  structuredRequest,
  VALID_ARGUMENTS,
} from "./support.js";

const validCompletion = createCompletion({ content: VALID_ARGUMENTS });
const hasBound = ({ body }) =>
  JSON.parse(body).response_format.json_schema.schema.properties.amount.maximum === 500;
const createRejection = (message) => Response.json({ error: { message } }, { status: 400 });
const rejectBounds = (init) =>
  hasBound(init) ? createRejection("Unknown name: maximum") : Response.json(validCompletion);
const listBounds = (upstreamRequests) => upstreamRequests.map(({ text }) => hasBound({ body: text }));

test("a schema is sent with its constraints", async () => {
  const { post, upstreamRequests } = createTestGateway([validCompletion]);
  await post(structuredRequest);
  assert.deepEqual(listBounds(upstreamRequests), [true]);
});

test("a schema that the server rejects is sent in the narrow dialect, which is cached for that model", async () => {
  const { post, upstreamRequests } = createTestGateway([rejectBounds], { tries: 1 });
  for (const model of ["a", "a", "b"])
    assert.equal((await post({ ...structuredRequest, model })).status, 200);
  assert.deepEqual(listBounds(upstreamRequests), [true, false, false, true, false]);
});

test("a schema that the server rejects inside a stream is sent in the narrow dialect", async () => {
  const { post, upstreamRequests } = createTestGateway([
    createEventStream({ error: { code: 500, message: "Failed to parse input at pos 0" } }),
    createEventStream(createChunk({ content: VALID_ARGUMENTS }, "stop")),
  ]);
  assert.match(await (await post({ ...structuredRequest, stream: true })).text(), /A1.*\[DONE\]/s);
  assert.deepEqual(listBounds(upstreamRequests), [true, false]);
});

test("a 400 that the narrow dialect does not resolve reaches the client, and is not cached", async () => {
  const { post, upstreamRequests } = createTestGateway([() => createRejection("Bad temperature")]);
  for (let count = 0; count < 2; count++)
    assert.match(await (await post(structuredRequest)).text(), /Bad temperature/);
  assert.deepEqual(listBounds(upstreamRequests), [true, false, true, false]);
});

test("there is no fallback if `provider` is named", async () => {
  for (const provider of ["llama-cpp", "vllm", "ollama"]) {
    const { post, upstreamRequests } = createTestGateway([rejectBounds], { provider });
    assert.equal((await post(structuredRequest)).status, 400);
    assert.deepEqual(listBounds(upstreamRequests), [true]);
  }
});
