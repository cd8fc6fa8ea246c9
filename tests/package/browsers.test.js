import assert from "node:assert/strict";
import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { after, describe, test } from "node:test";
import { build } from "vite";
import { launchBrowser, serveDirectory } from "../support/browser.js";
import { assertScenarioResult, BASE64_WASM_HEADER, createApp, packTarball } from "./app.js";

const app = createApp(packTarball());
const browser = await launchBrowser();
after(() => browser.close());

async function buildWithVite(page) {
  const outDir = join(app, "out", page);
  const input = join(app, `${page}.html`);
  await build({ root: app, logLevel: "error", build: { outDir, rolldownOptions: { input } } });
  return outDir;
}

const sites = { bundled: await buildWithVite("bundled"), slim: await buildWithVite("slim"), standalone: app };

/** Opens a page and returns its first log message, or rejects with its first uncaught error. */
async function readPageLog(t, name, scriptSources) {
  const server = await serveDirectory(sites[name], {
    "Content-Security-Policy": `script-src ${scriptSources}`,
  });
  const page = await browser.newPage();
  t.after(() => Promise.all([page.close(), server.close()]));

  const [message] = await Promise.all([
    Promise.race([
      page.waitForEvent("console", (message) => message.type() === "log"),
      page.waitForEvent("pageerror").then((error) => Promise.reject(error)),
    ]),
    page.goto(`${server.url}${name}.html`),
  ]);
  return message.text();
}

for (const name of Object.keys(sites)) {
  describe(`the ${name} page`, () => {
    test("converts a tool and parses calls", async (t) => {
      assertScenarioResult(await readPageLog(t, name, "'self' 'wasm-unsafe-eval'"));
    });

    test("reports the missing source when the Content-Security-Policy blocks wasm", async (t) => {
      await assert.rejects(readPageLog(t, name, "'self'"), /Add 'wasm-unsafe-eval' to its script-src/);
    });
  });
}

test("the default bundle embeds the wasm, and the slim bundle does not", () => {
  const embedsWasm = (site) =>
    readdirSync(site, { recursive: true })
      .filter((name) => name.endsWith(".js"))
      .some((name) => readFileSync(join(site, name)).includes(BASE64_WASM_HEADER));

  assert.equal(embedsWasm(sites.bundled), true);
  assert.equal(embedsWasm(sites.slim), false);
});
