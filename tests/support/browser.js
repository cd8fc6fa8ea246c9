import { chromium } from "playwright-core";
import { preview } from "vite";
import { ensureChromium } from "../../scripts/setup/chromium.js";

/** Launches headless Chromium. Playwright's default flags disable background networking. */
export function launchBrowser() {
  return chromium.launch({ executablePath: ensureChromium(), args: ["--disable-gpu", "--disable-quic"] });
}

/**
 * Serves the files of `directory` on loopback, as a static host would.
 * @param {string} directory
 * @param {Record<string, string>} [headers] Sent with every response.
 */
export async function serveDirectory(directory, headers) {
  const server = await preview({
    configFile: false,
    root: directory,
    appType: "mpa",
    logLevel: "error",
    build: { outDir: directory },
    preview: { host: "127.0.0.1", port: 0, headers },
  });
  return { url: server.resolvedUrls.local[0], close: () => server.close() };
}
