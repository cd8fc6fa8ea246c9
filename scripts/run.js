// Runs a command with the npm packages installed and on PATH: node scripts/run.js biome check

import { ensureDependencies } from "./setup/dependencies.js";
import { fail, runCommand } from "./shell.js";

const [command, ...args] = process.argv.slice(2);
if (!command) fail("usage: node scripts/run.js <command> [arguments]");

await ensureDependencies();
runCommand(command, args);
