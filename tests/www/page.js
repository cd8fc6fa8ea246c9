// Builds the playground, serves it under a subpath as a static host might, and provides page helpers.

import assert from "node:assert/strict";
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { after } from "node:test";
import { inflateSync } from "node:zlib";
import { build } from "vite";
import { launchBrowser, serveDirectory } from "../support/browser.js";

const ROOT = join(import.meta.dirname, "../../www");

const directory = mkdtempSync(join(tmpdir(), "toolgate-www-"));
await build({ root: ROOT, logLevel: "error", build: { outDir: join(directory, "some/where") } });
const browser = await launchBrowser();
const site = await serveDirectory(directory);

export const PLAYGROUND_URL = `${site.url}some/where/`;

after(async () => {
  await Promise.all([browser.close(), site.close()]);
  rmSync(directory, { recursive: true });
});

/** Opens the page in a new browser context, and fails the test on a page error. `beforeLoad` runs before navigation. */
export async function openPlayground(t, { fragment = "", beforeLoad, waitForWasm = true, ...options } = {}) {
  const context = await browser.newContext({
    viewport: { width: 1440, height: 900 },
    permissions: ["clipboard-read", "clipboard-write"],
    ...options,
  });
  context.setDefaultTimeout(30_000);
  const page = await context.newPage();
  const pageErrors = [];
  page.on("pageerror", (error) => pageErrors.push(error));
  t.after(async () => {
    await context.close();
    assert.deepEqual(pageErrors, []);
  });
  await beforeLoad?.(page);
  await page.goto(PLAYGROUND_URL + fragment);
  if (waitForWasm) await waitUntilReady(page);
  return page;
}

export const waitUntilReady = (page) => page.getByText("WebAssembly loaded").waitFor();
export const getRegion = (page, name) => page.getByRole("region", { name, exact: true });
export const getEditor = (page, name) => page.getByRole("textbox", { name, exact: true });
export const clickButton = (scope, name) => scope.getByRole("button", { name, exact: true }).click();
export const openTab = (page, name) => page.getByRole("tab", { name }).click();
export const readClipboard = (page) => page.evaluate(() => navigator.clipboard.readText());
export const getHeadline = (page) => page.locator(".banner:visible strong").innerText();

/** Replaces an editor's text by pasting over it. */
export async function pasteText(page, name, content) {
  const text = typeof content === "string" ? content : JSON.stringify(content);
  await page.evaluate((text) => navigator.clipboard.writeText(text), text);
  await getEditor(page, name).press("ControlOrMeta+a");
  await page.keyboard.press("ControlOrMeta+v");
}

/** Returns the lines that the editor has rendered. */
export async function getEditorText(page, name) {
  return (await getEditor(page, name).locator(".cm-line").allTextContents()).join("\n");
}

export function getUnderlinedText(page, name) {
  return getEditor(page, name).locator(".cm-lintRange").allTextContents();
}

/** Clicks the Copy button for `subject`, and returns the clipboard text. */
export async function copyAndRead(page, subject) {
  await clickButton(page, `Copy the ${subject}`);
  await page.getByText(`Copied the ${subject}.`).waitFor();
  return readClipboard(page);
}

export async function createShareFragment(page) {
  await clickButton(page, "Share");
  await page.getByText("Link copied.").waitFor();
  return new URL(await readClipboard(page)).hash;
}

export const decodeFragment = (fragment) =>
  JSON.parse(inflateSync(Buffer.from(fragment.slice("#v1.".length), "base64url")));

export async function runLoop(page) {
  await clickButton(page, "Run");
  await page.getByRole("button", { name: "Run", exact: true }).waitFor();
}

export const getOutcomes = (page) => page.locator(".attempt .badge").allTextContents();

/** Returns the name and the first badge of each visible row: a call of a response, or a tool of a listing. */
export function getRows(page) {
  return page
    .locator(".disclosure > summary:visible")
    .evaluateAll((rows) =>
      rows.map((row) => [".name", ".badge"].map((selector) => row.querySelector(selector).textContent)),
    );
}

/** Whether the element is entirely inside the viewport, and not covered or clipped. */
export function isInView(locator) {
  return locator.evaluate((element) => {
    const { left, top, bottom, width } = element.getBoundingClientRect();
    return [top + 2, bottom - 2].every((y) =>
      element.contains(document.elementFromPoint(left + width / 2, y)),
    );
  });
}

export const PAY_TOOL = {
  name: "pay",
  description: "Pay someone.",
  parameters: {
    type: "object",
    properties: { to: { type: "string" }, cents: { type: "integer", minimum: 1 } },
    required: ["to", "cents"],
  },
};
