import { existsSync } from "node:fs";
import { join } from "node:path";
import { fail, logMessage, readCommandOutput, root, runCommand } from "../shell.js";
import { hasMicromamba, installCondaPackages } from "./conda.js";

const PREFIX = join(root, ".toolchain/python");
const PYTHON = join(PREFIX, "bin/python");

const REQUIREMENTS = ["anthropic==2.25.0", "openai==3.77.0", "pydantic==2.14.4"];

/** Returns the path of a Python with the provider SDKs, for the gateway tests. Installs what is missing. */
export function ensurePython() {
  const installed = readCommandOutput(PYTHON, ["-m", "pip", "freeze"]).split("\n");
  if (REQUIREMENTS.every((requirement) => installed.includes(requirement))) return PYTHON;

  logMessage(`installing into .toolchain/: ${REQUIREMENTS.join(", ")}`);
  if (!existsSync(join(PREFIX, "bin/pip"))) createEnvironment();
  runCommand(PYTHON, ["-m", "pip", "install", "--quiet", "--disable-pip-version-check", ...REQUIREMENTS]);
  return PYTHON;
}

function createEnvironment() {
  // Debian's Python cannot create a virtual environment without ensurepip, from python3-venv.
  const versionCheck = "import ensurepip, sys; print(sys.version_info >= (3, 11))";
  if (readCommandOutput("python3", ["-c", versionCheck]) === "True") {
    runCommand("python3", ["-m", "venv", "--clear", PREFIX]);
  } else if (hasMicromamba()) {
    installCondaPackages(PREFIX, ["python=3.13", "pip"]);
  } else {
    fail("the gateway tests require Python 3.11 or later with venv, or micromamba to install it");
  }
}
