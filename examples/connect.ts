// Creates the relay that the examples use.

import OpenAI from "openai";
import { type Relay, relay } from "toolgate/relay";
import { type Script, startScripted } from "./scripted/server.ts";

type RelayCallback = (llm: Relay) => Promise<void>;

/** Uses the endpoint in OPENAI_BASE_URL if it is set, and otherwise a mock server that runs `script`. */
export async function withRelay(script: Script, callback: RelayCallback): Promise<void> {
  const { OPENAI_BASE_URL: baseURL, OPENAI_API_KEY: apiKey, OPENAI_MODEL: model } = process.env;
  if (!baseURL) return withScriptedRelay(script, callback);
  if (!apiKey || !model) {
    console.error("OPENAI_BASE_URL is set, so set OPENAI_API_KEY and OPENAI_MODEL too, or unset it.");
    process.exit(1);
  }
  console.log(`Asking ${model} at ${new URL(baseURL).host}.`);
  await callback(relay({ client: new OpenAI({ baseURL, apiKey, timeout: 60_000 }), models: [model] }));
}

export async function withScriptedRelay(script: Script, callback: RelayCallback): Promise<void> {
  const { baseURL, apiKey, close } = await startScripted(script);
  console.log(`The model's answers are scripted, and come from ${baseURL}.`);
  try {
    await callback(relay({ client: new OpenAI({ baseURL, apiKey }), models: ["scripted"] }));
  } finally {
    await close();
  }
}
