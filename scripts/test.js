import { existsSync } from "node:fs";
import { getCorpusPath } from "../tests/support/corpus.js";
import { ensureChromium } from "./setup/chromium.js";
import { ensureDependencies } from "./setup/dependencies.js";
import { ensureFirefox } from "./setup/firefox.js";
import { ensurePython } from "./setup/python.js";
import { runCommand } from "./shell.js";

await ensureDependencies();
ensureChromium();
ensureFirefox();
ensurePython();

// The Rust tests that read the corpus are marked `#[ignore]`, so that they report a skip without it.
const corpusFlags = existsSync(getCorpusPath()) ? ["--", "--include-ignored"] : [];

runCommand("cargo", ["test", "--quiet", ...corpusFlags]);
runCommand("tsc", ["--project", "tests/types"]);
runCommand("node", ["--test", "tests/**/*.test.js"]);
