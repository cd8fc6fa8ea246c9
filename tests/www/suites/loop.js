import assert from "node:assert/strict";
import { once } from "node:events";
import { createServer } from "node:http";
import { json } from "node:stream/consumers";
import { test } from "node:test";
import { createCompletion } from "../../../examples/scripted/completions.ts";
import {
  clickButton,
  createShareFragment,
  decodeFragment,
  getHeadline,
  getOutcomes,
  getRegion,
  openPlayground,
  openTab,
  PAY_TOOL,
  pasteText,
  runLoop,
  waitUntilReady,
} from "../page.js";

const KEY = "sk-playground-test-key";

const getTimelineText = (page) => getRegion(page, "Timeline").innerText();
const PAY_STEP = { calls: [{ name: "pay", arguments: { to: "Ada", cents: 250 } }] };

/**
 * Starts a mock relay on loopback. `getStep` returns a scripted response, `{ status, message }`, `{ html }`,
 * `{ isStalled }` to hang after the headers, or nothing to hang before them.
 */
async function startRelay(t, getStep, { allowsOrigin = true } = {}) {
  const requests = [];
  const server = createServer(async (request, response) => {
    if (allowsOrigin) response.setHeader("access-control-allow-origin", "*");
    response.setHeader("access-control-allow-headers", "authorization, content-type");
    if (request.method === "OPTIONS") return response.end();
    const body = await json(request);
    const step = getStep(requests.push({ url: request.url, key: request.headers.authorization, body }), body);
    if (!step) return;
    if (step.isStalled) return response.writeHead(200, { "content-type": "application/json" }).write("{");
    if (step.html)
      return response.writeHead(step.status ?? 200, { "content-type": "text/html" }).end(step.html);
    response.writeHead(step.status ?? 200, { "content-type": "application/json" });
    response.end(
      JSON.stringify(step.status ? { error: step } : createCompletion(step, body, requests.length)),
    );
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  t.after(() => server.close().closeAllConnections());
  return { baseUrl: `http://127.0.0.1:${server.address().port}/v1`, requests, server };
}

async function openWithRelay(t, baseUrl) {
  const page = await openPlayground(t);
  await openTab(page, "Retry loop");
  await pasteText(page, "Tool or schema", PAY_TOOL);
  await page.getByLabel("Run against").selectOption("relay");
  await page.getByLabel("Base URL").fill(baseUrl);
  await page.getByLabel("API key", { exact: true }).fill(KEY);
  await page.getByLabel("Models, in order").fill("small");
  return page;
}

test("the scripted model is labelled, and each loop preset has the expected outcomes", async (t) => {
  const page = await openPlayground(t);
  await openTab(page, "Retry loop");
  assert.ok(await page.getByText("This is not a real model.").isVisible());
  for (const [name, expected, expectedDetail] of [
    ["Corrected by feedback", ["invalid", "ok"], /request_refund has 4 problems/],
    ["Token limit", ["truncated", "ok"], /raised from 2048 to 4096/],
    ["Outage", ["unavailable (503)", "ok"], /from scripted-a to scripted-b: unavailable/],
    ["Repeated error", ["invalid", "invalid", "ok"], /from scripted-a to scripted-b: repeated/],
  ]) {
    await clickButton(page, name);
    await runLoop(page);
    assert.deepEqual(await getOutcomes(page), expected, name);
    assert.equal(await getHeadline(page), `A valid call after ${expected.length} attempts`);
    assert.match(await getTimelineText(page), expectedDetail);
  }

  await page.getByLabel("What reply 1 does").selectOption("text");
  await page.getByLabel("Reply 1", { exact: true }).fill("I would rather not.");
  await runLoop(page);
  assert.equal(await getHeadline(page), "A text answer after 1 attempt");
});

test("the relay receives the API key and feedback, and the key is never stored or shared", async (t) => {
  const createPayStep = (cents) => ({ calls: [{ name: "pay", arguments: { to: "Ada", cents } }] });
  const relay = await startRelay(t, (requestNumber) => createPayStep(requestNumber === 1 ? 0 : 250));
  const page = await openWithRelay(t, `${relay.baseUrl}/chat/completions`);
  await runLoop(page);
  assert.deepEqual(await getOutcomes(page), ["invalid", "ok"]);
  assert.deepEqual(
    relay.requests.map(({ url, key }) => [url, key]),
    Array(2).fill(["/v1/chat/completions", `Bearer ${KEY}`]),
  );
  const sent = relay.requests[1].body.messages.at(-1).content;
  assert.equal(await getRegion(page, "Feedback sent").locator("pre").textContent(), sent);

  const link = JSON.stringify(decodeFragment(await createShareFragment(page)));
  const stored = await page.evaluate(() =>
    JSON.stringify([localStorage, sessionStorage, document.cookie, history.state]),
  );
  for (const text of [link, stored]) {
    assert.match(text, /Pay someone/);
    assert.ok(!text.includes(KEY) && !text.includes(relay.baseUrl));
  }
  assert.ok(!(await page.content()).includes(KEY));
  await page.reload();
  await waitUntilReady(page);
  assert.equal(await page.getByLabel("API key", { exact: true }).inputValue(), "");
});

test("relay errors are displayed with the API key redacted", async (t) => {
  const relay = await startRelay(
    t,
    (requestNumber) => requestNumber === 1 && { status: 401, message: `Bad key ${KEY}` },
  );
  const noCorsRelay = await startRelay(t, () => ({ text: "Hello" }), { allowsOrigin: false });
  const page = await openWithRelay(t, relay.baseUrl);
  await runLoop(page);
  assert.deepEqual(await getOutcomes(page), ["auth (401)"]);
  assert.match(await getTimelineText(page), /Bad key/);
  assert.ok(!(await getTimelineText(page)).includes(KEY));

  await clickButton(page, "Run");
  await clickButton(page, "Stop");
  await page.getByText("Stopped", { exact: true }).waitFor();

  for (const [baseUrl, message] of [
    [noCorsRelay.baseUrl, /CORS/],
    ["", /base URL/],
    [`${relay.baseUrl}?key=1`, /no password or query/],
  ]) {
    await page.getByLabel("Base URL").fill(baseUrl);
    await runLoop(page);
    assert.match(await getTimelineText(page), message);
  }
});

test("a request shows its elapsed time and times out, and its error is displayed while the next one is pending", async (t) => {
  const relay = await startRelay(t, (_, { model }) => model === "large" && { isStalled: true });
  const page = await openWithRelay(t, relay.baseUrl);
  await page.getByLabel("Models, in order").fill("small, large");
  await page.clock.install();
  await page.clock.pauseAt(Date.now() + 60_000);
  await clickButton(page, "Run");
  await page.getByText("waiting").waitFor();
  await page.clock.runFor(5000);
  assert.match(await getTimelineText(page), /5 s of 60 s/);
  await Promise.all([
    page.waitForResponse((response) => response.request().method() === "POST"),
    page.clock.runFor(55_000),
  ]);
  assert.deepEqual(await getOutcomes(page), ["unavailable", "waiting"]);
  assert.match(await getTimelineText(page), /timed out after 60 seconds/);
  await page.clock.runFor(60_000);
  await page.getByText("Failed after 2 attempts: unavailable").waitFor();
  assert.doesNotMatch(await getTimelineText(page), /CORS/);
});

test("a relay that responds gets no CORS advice, and neither HTML nor library wording is displayed", async (t) => {
  const html = "<!DOCTYPE html><html><body>Sign in</body></html>";
  const invalidStep = { calls: [{ name: "pay", arguments: {} }] };
  let step;
  const relay = await startRelay(t, () => step);
  const page = await openWithRelay(t, relay.baseUrl);
  for (const [nextStep, expected] of [
    [{ html }, /an HTML page/],
    [{ html, status: 502 }, /an HTML page/],
    [{ status: 200, message: "Out of credit" }, /Out of credit/],
    [invalidStep, /repeated a call/],
  ]) {
    step = nextStep;
    await runLoop(page);
    assert.match(await getTimelineText(page), expected);
    assert.doesNotMatch(await getTimelineText(page), /CORS|<html|`attempts`|baseURL/);
  }
});

test("the token limit can be sent as max_completion_tokens", async (t) => {
  const rejection = { status: 400, message: "Unsupported parameter: 'max_tokens'." };
  const relay = await startRelay(t, (_, body) => ("max_tokens" in body ? rejection : PAY_STEP));
  const page = await openWithRelay(t, relay.baseUrl);
  await runLoop(page);
  assert.match(await getTimelineText(page), /Try another “Token limit parameter”/);
  await page.getByRole("combobox", { name: "Token limit parameter" }).selectOption("max_completion_tokens");
  await runLoop(page);
  assert.deepEqual(await getOutcomes(page), ["ok"]);
  assert.equal(relay.requests.at(-1).body.max_completion_tokens, 2048);
});

test("a double click starts one run, and an edit marks its timeline as out of date", async (t) => {
  const page = await openPlayground(t);
  await openTab(page, "Retry loop");
  await page.getByRole("button", { name: "Run", exact: true }).dblclick();
  await page.getByText("A valid call after 2 attempts").waitFor();
  await page.getByLabel("Prompt").press("x");
  assert.deepEqual(await getOutcomes(page), ["invalid", "ok"]);
  assert.match(await getTimelineText(page), /Out of date/);
  await page.keyboard.press("Backspace");
  assert.doesNotMatch(await getTimelineText(page), /Out of date/);

  await page.getByLabel("Run against").selectOption("relay");
  await runLoop(page);
  assert.equal(await getHeadline(page), "The loop could not run");
  await page.getByLabel("Base URL").press("h");
  assert.equal(await getHeadline(page), "Ready to run");
});
