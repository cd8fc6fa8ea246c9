import { fail, readCommandOutput } from "../shell.js";
import { findExecutables, installDebianPackage } from "./system-packages.js";

const MINIMUM_VERSION = 135;

/** Returns the path of a Firefox for the browser tests. As root on Debian, installs it if it is missing or too old. */
export function ensureFirefox() {
  if (!findFirefox()) installDebianPackage("firefox-esr");
  return (
    findFirefox() ??
    fail(
      `the browser tests require Firefox ${MINIMUM_VERSION} or later on PATH, or FIREFOX_PATH set to its executable`,
    )
  );
}

function findFirefox() {
  return process.env.FIREFOX_PATH ?? findExecutables(["firefox-esr", "firefox"]).find(hasMinimumVersion);
}

/** @param {string} executable */
function hasMinimumVersion(executable) {
  return Number(/\d+/.exec(readCommandOutput(executable, ["--version"]))) >= MINIMUM_VERSION;
}
