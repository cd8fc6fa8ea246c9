import assert from "node:assert/strict";
import { test } from "node:test";
import { deflateSync } from "node:zlib";
import stored from "../fixtures/stored-state-0.1.0.json" with { type: "json" };
import {
  createShareFragment,
  decodeFragment,
  getEditorText,
  getHeadline,
  openPlayground,
  openTab,
  PAY_TOOL,
  pasteText,
  waitUntilReady,
} from "../page.js";

const encodeFragment = (json) => `#v1.${deflateSync(json).toString("base64url")}`;

test("a share link restores the state in another browser context, and it survives a reload", async (t) => {
  const page = await openPlayground(t);
  const output = "{to: 'Zoë 💶', cents: 5, memo: 1}";
  await pasteText(page, "Tool or schema", PAY_TOOL);
  await pasteText(page, "Model output", output);
  await page.getByLabel("Unknown keys").selectOption("allow");
  await openTab(page, "Convert a tool");
  await page.getByRole("radio", { name: /^Gemini/ }).check();
  const fragment = await createShareFragment(page);
  assert.match(fragment, /^#v1\.[\w-]+$/);

  const otherPage = await openPlayground(t, { fragment });
  assert.match(await getHeadline(otherPage), /^Gemini/);
  await openTab(otherPage, "Check a call");
  assert.equal(new URL(otherPage.url()).hash, "");
  await otherPage.reload();
  await waitUntilReady(otherPage);
  assert.equal(await getEditorText(otherPage, "Model output"), output);
  assert.match(await getHeadline(otherPage), /^Accepted/);
});

test("an invalid share link shows an error and leaves the page usable", async (t) => {
  const page = await openPlayground(t, { fragment: "#v2.abc" });
  assert.match(await page.getByRole("alert").innerText(), /format 2, and this playground reads format 1/);
  const validFragment = await createShareFragment(page);
  for (const [fragment, message] of [
    [validFragment.slice(0, -6), "truncated"],
    ["#v1.%%%", "truncated"],
    ["#usage", "not a playground link"],
    [encodeFragment('{"tab": "parse"}'), "damaged"],
    [encodeFragment(" ".repeat(3_000_000)), "more than 2 MiB"],
  ]) {
    await page.evaluate((fragment) => location.assign(fragment), validFragment);
    await page.locator(".alert").waitFor({ state: "detached" });
    await page.evaluate((fragment) => location.assign(fragment), fragment);
    await page.getByRole("alert").getByText(message).waitFor();
    assert.equal(await getHeadline(page), "Rejected: invalid");
  }
});

// Version 0.1.0 encoded the fixture's link and storage entries from `stored.state`, in which no field has its default.

test("a share link created by version 0.1.0 restores every field", async (t) => {
  const page = await openPlayground(t, { fragment: stored.fragment });
  assert.equal(await page.getByLabel("Prompt").inputValue(), stored.state.prompt);
  assert.deepEqual(decodeFragment(await createShareFragment(page)), stored.state);
});

test("a draft and a theme saved by version 0.1.0 restore every field", async (t) => {
  const beforeLoad = (page) =>
    page.addInitScript((entries) => {
      Object.assign(sessionStorage, entries.sessionStorage);
      Object.assign(localStorage, entries.localStorage);
    }, stored);
  const page = await openPlayground(t, { beforeLoad, colorScheme: "light" });
  assert.equal(await page.getByRole("button", { name: "Dark theme" }).getAttribute("aria-pressed"), "true");
  assert.deepEqual(decodeFragment(await createShareFragment(page)), stored.state);
});
