import { fail } from "../shell.js";
import { findExecutables, installDebianPackage } from "./system-packages.js";

const EXECUTABLE_NAMES = ["chromium", "chromium-browser", "google-chrome"];

/** Returns the path of a Chromium for the browser tests. As root on Debian, installs it if it is missing. */
export function ensureChromium() {
  if (!findChromium()) installDebianPackage("chromium");
  return (
    findChromium() ??
    fail("the browser tests require Chromium or Chrome on PATH, or CHROME_PATH set to its executable")
  );
}

function findChromium() {
  return process.env.CHROME_PATH ?? findExecutables(EXECUTABLE_NAMES)[0];
}
