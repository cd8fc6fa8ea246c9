import assert from "node:assert/strict";
import { test } from "node:test";
import {
  clickButton,
  getHeadline,
  isInView,
  openPlayground,
  openTab,
  PAY_TOOL,
  pasteText,
  runLoop,
  waitUntilReady,
} from "../page.js";

test("the page is editable before the wasm loads, and makes no cross-origin requests", async (t) => {
  const wasmRoute = Promise.withResolvers();
  const requests = [];
  const beforeLoad = (page) =>
    page.on("request", (request) => requests.push(request.url())).route("**/*.wasm", wasmRoute.resolve);
  const page = await openPlayground(t, { beforeLoad, waitForWasm: false });
  const wasm = await wasmRoute.promise;
  await pasteText(page, "Tool or schema", PAY_TOOL);
  await pasteText(page, "Model output", { to: "Ada", cents: 1 });
  assert.equal(await getHeadline(page), "Loading");
  await wasm.continue();
  await waitUntilReady(page);
  assert.equal(await getHeadline(page), "Accepted as written");
  assert.deepEqual(
    requests.filter((url) => !url.startsWith(page.url()) || /openai/.test(url)),
    [],
  );
});

test("a wasm load failure shows an alert", async (t) => {
  const page = await openPlayground(t, {
    beforeLoad: (page) => page.route("**/*.wasm", (route) => route.abort()),
    waitForWasm: false,
  });
  assert.match(await page.getByRole("alert").getByRole("paragraph").innerText(), /failed to load/);
});

test("keyboard navigation covers tabs, editors and providers", async (t) => {
  const page = await openPlayground(t);
  await page.keyboard.press("Tab");
  await page.keyboard.press("ArrowRight");
  assert.equal(await page.getByRole("tab", { selected: true }).innerText(), "Convert a tool");
  for (let pressCount = 0; (await page.locator("input:focus").count()) === 0; pressCount++) {
    assert.ok(pressCount < 20, "the focus is trapped");
    await page.keyboard.press("Tab");
  }
  await page.keyboard.press("ArrowRight");
  assert.match(await getHeadline(page), /^OpenAI Responses /);
});

/** Returns the text of each element that overflows its box, or overlaps a sibling. */
function findLayoutErrors(page) {
  const selector =
    ".page-header, .page-header > *, .card > header, .card-section > header, .attempt > header, summary, .cell, .filter, .replies div";
  return page.locator(selector).evaluateAll((rows) =>
    rows
      .filter((row) => {
        const boxes = [...row.children]
          .filter((child) => !child.matches("[type=radio]"))
          .map((child) => child.getBoundingClientRect());
        const overlaps = (a, b) =>
          a !== b &&
          Math.min(a.right, b.right) - Math.max(a.left, b.left) > 1 &&
          Math.min(a.bottom, b.bottom) - Math.max(a.top, b.top) > 1;
        // A trailing button may extend 8px into the margin.
        return row.scrollWidth > row.clientWidth + 8 || boxes.some((a) => boxes.some((b) => overlaps(a, b)));
      })
      .map((row) => row.textContent),
  );
}

test("at 320px each new headline is scrolled into view, and nothing overflows or overlaps", async (t) => {
  const page = await openPlayground(t, { viewport: { width: 320, height: 640 }, hasTouch: true });
  for (const [tab, action] of [
    ["Check a call", () => pasteText(page, "Model output", { ["long".repeat(50)]: 1 })],
    ["Check a call", () => clickButton(page, "Whole response")],
    ["Retry loop", () => runLoop(page)],
    ["Convert a tool", () => clickButton(page, "MCP listing")],
    ["Convert a tool", () => page.getByRole("radio", { name: /^OpenAI Chat \(strict/ }).check()],
  ]) {
    await openTab(page, tab);
    await action();
    assert.ok(await isInView(page.locator(".banner:visible")), `${action}`);
    assert.equal(await page.evaluate(() => document.documentElement.scrollWidth), 320, `${action}`);
    assert.deepEqual(await findLayoutErrors(page), [], `${action}`);
  }
});

test("the focus stays in the page when the focused control is removed", async (t) => {
  const page = await openPlayground(t, { fragment: "#invalid" });
  const pressButton = (name) => page.getByRole("button", { name, exact: true }).press("Enter");
  const getFocusedLabel = () =>
    page.evaluate(() => document.activeElement.ariaLabel ?? document.activeElement.textContent);
  await pressButton("Dismiss");
  assert.equal(await page.locator("main:focus").count(), 1);
  await pasteText(page, "Model output", { to: "Ada" });
  await pressButton("Truncated");
  await pressButton("Undo");
  assert.equal(await getFocusedLabel(), "Truncated");

  await page.clock.install();
  await page.clock.pauseAt(Date.now() + 60_000);
  await pressButton("Stream");
  await page.clock.runFor(100);
  await page.getByRole("textbox", { name: "Value" }).focus();
  await page.clock.runFor(1000);
  await page.getByText("Rejected: invalid").waitFor();
  assert.equal(await getFocusedLabel(), "Result");
});

test("the theme follows the system preference until the user selects one", async (t) => {
  const page = await openPlayground(t, { colorScheme: "dark" });
  const isDark = () =>
    page.evaluate(() => Number(getComputedStyle(document.body).backgroundColor.match(/\d+/)) < 128);
  assert.equal(await isDark(), true);
  await clickButton(page, "Dark theme");
  await page.reload();
  assert.equal(await isDark(), false);
});
