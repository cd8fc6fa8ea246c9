import { defineConfig, type Plugin } from "vite";

/** Allows connections to any relay that the user enters, but only same-origin scripts and no HTML injection sinks. */
const POLICY = [
  "default-src 'self'",
  "script-src 'self' 'wasm-unsafe-eval'",
  "style-src 'self' 'unsafe-inline'",
  "img-src 'self' data:",
  "connect-src 'self' https: http:",
  "base-uri 'none'",
  "form-action 'none'",
  "require-trusted-types-for 'script'",
].join("; ");

const contentSecurityPolicy: Plugin = {
  name: "content-security-policy",
  apply: "build",
  transformIndexHtml: () => [
    { tag: "meta", attrs: { "http-equiv": "Content-Security-Policy", content: POLICY } },
  ],
};

export default defineConfig({
  base: "./",
  plugins: [contentSecurityPolicy],
  // The package's minimum versions.
  build: { target: ["chrome140", "firefox135", "safari18.4"], assetsInlineLimit: 0 },
});
