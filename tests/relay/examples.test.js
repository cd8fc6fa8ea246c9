import assert from "node:assert/strict";
import { execFile } from "node:child_process";
import { test } from "node:test";
import { promisify } from "node:util";
import { root } from "../../scripts/shell.js";
import { startMockServer } from "./support.js";

/** The environment without `OPENAI_*`, so that no test uses the developer's endpoint or key. */
const isolatedEnv = Object.fromEntries(
  Object.entries(process.env).filter(([name]) => !/^(OPENAI_|FORCE_COLOR)/.test(name)),
);

async function runExample(file, env) {
  const options = { cwd: root, env: { ...isolatedEnv, ...env } };
  return (await promisify(execFile)(process.execPath, [`examples/${file}`], options)).stdout;
}

const EXPECTED_OUTPUT = {
  "start.js": [
    /repaired/,
    /refused +truncated/,
    /iban: /,
    /must equal the sum/,
    /duplicate/,
    /transfers +€80, €1250\n +refunds +€25\n/,
  ],
  "transfer.ts": [/refused +invalid/, /transfers +\[{"iban":"DE89370400440532013000","amount":249.9}\]/],
  "refund.ts": [
    /must equal the sum of the items, 25.00/,
    /pending/,
    /refunds +\[{"order":"A-1042","total":25}\]/,
  ],
  "invoice.ts": [/lines: add up to 127.5, but the total is 140.4/, /"item": "Paper, 500 sheets"/],
  "shop.ts": [
    /quote_shipping: rejected.*quote_shipping: done/s,
    /tickets +\["Tell the customer when TEAPOT is back"\]/,
  ],
};

for (const [file, patterns] of Object.entries(EXPECTED_OUTPUT)) {
  test(`examples/${file} runs, and reports that its responses are scripted`, async () => {
    const output = await runExample(file, { OPENAI_API_KEY: "sk-not-to-be-used" });
    for (const pattern of [/answers are scripted/, ...patterns]) assert.match(output, pattern);
  });
}

test("an example uses the endpoint in OPENAI_BASE_URL", async (t) => {
  const { baseURL, apiKey, requests } = await startMockServer(t, ["Which account?"]);
  const env = { OPENAI_BASE_URL: baseURL, OPENAI_API_KEY: apiKey };
  await assert.rejects(runExample("transfer.ts", env), /set OPENAI_API_KEY and OPENAI_MODEL/);
  assert.match(
    await runExample("transfer.ts", { ...env, OPENAI_MODEL: "mine" }),
    /Asking mine.*Which account\?/s,
  );
  assert.equal(requests[0].model, "mine");
});
