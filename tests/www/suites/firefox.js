// Playwright needs a patched or a very recent Firefox, so Puppeteer drives this one, over WebDriver BiDi.

import assert from "node:assert/strict";
import { test } from "node:test";
import { launch } from "puppeteer-core";
import { ensureFirefox } from "../../../scripts/setup/firefox.js";
import stored from "../fixtures/stored-state-0.1.0.json" with { type: "json" };
import { decodeFragment, PAY_TOOL, PLAYGROUND_URL } from "../page.js";

test("the main paths work in Firefox", async (t) => {
  const browser = await launch({
    browser: "firefox",
    executablePath: ensureFirefox(),
    defaultViewport: { width: 1440, height: 900 },
    extraPrefsFirefox: { "dom.events.testing.asyncClipboard": true },
  });
  t.after(() => browser.close());
  const page = await browser.newPage();
  const pageErrors = [];
  page.on("pageerror", (error) => pageErrors.push(error));

  const waitForText = (text) =>
    page.waitForFunction((text) => document.body.textContent.includes(text), {}, text);
  const clickButton = (name) => page.click(`::-p-xpath(//button[.="${name}" or @aria-label="${name}"])`);
  const getTexts = (selector) =>
    page.$$eval(selector, (elements) => elements.map(({ textContent }) => textContent));
  const readClipboard = () => page.evaluate(() => navigator.clipboard.readText());
  async function pasteText(name, text) {
    await page.evaluate((text) => navigator.clipboard.writeText(text), text);
    await page.focus(`.cm-content[aria-label="${name}"]`);
    const modifier = process.platform === "darwin" ? "Meta" : "Control";
    await page.keyboard.down(modifier);
    for (const key of "av") await page.keyboard.press(key);
    await page.keyboard.up(modifier);
  }

  await page.goto(PLAYGROUND_URL);
  await waitForText("WebAssembly loaded");

  await t.test("checking a response", async () => {
    await clickButton("Whole response");
    assert.deepEqual(await getTexts("#parse .badge"), [
      "Rejected: invalid",
      "Accepted as written",
      "Rejected: unknown-tool",
    ]);
  });

  await t.test("running the retry loop", async () => {
    await clickButton("Retry loop");
    await clickButton("Run");
    await waitForText("A valid call");
    assert.deepEqual(await getTexts(".attempt .badge"), ["invalid", "ok"]);
  });

  await t.test("checking pasted arguments", async () => {
    await clickButton("Check a call");
    await pasteText("Tool or schema", JSON.stringify(PAY_TOOL));
    await pasteText("Model output", "{to: 'Zoë 💶', cents: 0}");
    assert.deepEqual(await getTexts("#parse .cm-lintRange"), ["0"]);
  });

  await t.test("converting and copying a definition", async () => {
    await clickButton("Convert a tool");
    assert.deepEqual(await getTexts("#convert .banner strong"), [
      "OpenAI Chat (strict) would reject the original",
    ]);
    await clickButton("Copy the definition");
    await waitForText("Copied the definition.");
    assert.equal(JSON.parse(await readClipboard())[0].function.strict, true);
  });

  await t.test("opening a link created by version 0.1.0, and sharing it again", async () => {
    await page.goto(PLAYGROUND_URL + stored.fragment);
    await waitForText("The link replaced your text.");
    await clickButton("Share");
    await waitForText("Link copied.");
    assert.deepEqual(decodeFragment(new URL(await readClipboard()).hash), stored.state);
  });

  assert.deepEqual(pageErrors, []);
});
