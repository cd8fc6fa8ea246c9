// npm run bench [section...] [-- --node-only]

import { readdirSync } from "node:fs";
import { cpus } from "node:os";
import { basename, join } from "node:path";
import { parseArgs } from "node:util";
import { fail } from "../scripts/shell.js";
import { readTools, skip } from "../tests/support/corpus.js";
import { startWorker } from "../tests/support/workerd.js";
import { evaluateInNewProcess } from "./new-process.ts";
import { printMeasurements, printTargets, type SectionReport } from "./report.ts";
import type { Context, Section, SectionResult } from "./section.ts";

const { values: options, positionals: selectedNames } = parseArgs({
  options: { "node-only": { type: "boolean" } },
  allowPositionals: true,
});

const sectionNames = readdirSync(join(import.meta.dirname, "sections")).map((file) => basename(file, ".ts"));
if (!selectedNames.every((name) => sectionNames.includes(name)))
  fail(`unknown section; expected one of: ${sectionNames.join(", ")}`);

console.log(`Node ${process.versions.node}, ${cpus().length} × ${cpus()[0]?.model}`);
if (skip) console.log(`Skipping recorded calls: ${skip}.`);
if (process.env.TOOLGATE_PROFILE === "quick") console.log("This is a quick build, not the release build.");

const reports: SectionReport[] = [];
for (const name of selectedNames.length > 0 ? selectedNames : sectionNames) {
  const { title, unit, workerd }: Section = (await import(`./sections/${name}.ts`)).default;
  const nodeResult = measureInNode(name);
  if (nodeResult.rows.length === 0) continue;
  const report: SectionReport = { title, unit, results: new Map([["Node", nodeResult]]) };
  if (workerd && !options["node-only"]) report.results.set("workerd", await measureInWorkerd(name));
  printMeasurements(report);
  reports.push(report);
}
printTargets(reports);

/** Each section has its own process, so that the JIT's type feedback from one does not slow down another. */
function measureInNode(name: string): SectionResult {
  return evaluateInNewProcess(`
    const { default: section } = await import("./bench/sections/${name}.ts");
    const { runSection } = await import("./bench/section.ts");
    const { readTools } = await import("./tests/support/corpus.js");
    return runSection(section, { runtime: "Node", tools: readTools() });`);
}

async function measureInWorkerd(name: string): Promise<SectionResult> {
  const worker = await startWorker(`
    import section from "./bench/sections/${name}.ts";
    import { runSection } from "./bench/section.ts";
    export default { fetch: async (request) => Response.json(await runSection(section, await request.json())) };`);
  try {
    const context: Context = { runtime: "workerd", tools: readTools() };
    const response = await worker.fetch("/", { method: "POST", body: JSON.stringify(context) });
    if (!response.ok) throw new Error(await response.text());
    return await response.json();
  } finally {
    await worker.close();
  }
}
