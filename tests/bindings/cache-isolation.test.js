// Conversions, compiled parsers and keys are cached between calls. No result may depend on those caches.

import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { test } from "node:test";
import { fileURLToPath } from "node:url";
import { runScenario, SEEDS } from "./cache-scenario.js";

test("a process gives the same results for scenarios in the reverse order", () => {
  const scenarioPath = fileURLToPath(new URL("cache-scenario.js", import.meta.url));
  const output = execFileSync(process.execPath, [scenarioPath], { encoding: "utf8", maxBuffer: 1 << 26 });
  const expectedBySeed = new Map(JSON.parse(output));
  for (const seed of SEEDS) assert.equal(runScenario(seed), expectedBySeed.get(seed), `seed ${seed}`);
});
