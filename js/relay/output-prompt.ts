// The messages and the output mode with which one model is asked for structured output.

import { getModelMessage } from "../bindings/model-text.ts";
import type { OutputMode } from "../protocols/request-protocol.ts";
import type { WireMessage } from "../protocols/types.ts";
import type { WireFormat } from "../toolkit/response-format.ts";
import type { JsonMode } from "./options.ts";
import type { Route } from "./routes.ts";

export class OutputPrompt {
  readonly messages: WireMessage[];
  readonly #route: Route;
  #mode: JsonMode = "json_schema";

  constructor(route: Route, inputMessages: readonly WireMessage[], output: WireFormat) {
    this.messages = [...inputMessages];
    this.#route = route;
    const supportsSchema = this.#hasDistinctRequests("json_schema", "json_object", output);
    this.setMode(route.format ?? (supportsSchema ? "json_schema" : "json_object"), output);
  }

  get mode(): JsonMode {
    return this.#mode;
  }

  /** Leaving `"json_schema"` adds the schema to the messages. */
  setMode(mode: JsonMode, output: WireFormat): void {
    if (this.#mode === "json_schema" && mode !== "json_schema") {
      this.appendUserText(getModelMessage("json-only") + JSON.stringify(output.schema));
    }
    this.#mode = mode;
  }

  /** Switches to the mode that demands less of the server. Returns false if there is none. */
  downgradeMode(output: WireFormat): boolean {
    if (this.#mode === "json_schema") this.setMode("json_object", output);
    else if (this.#hasDistinctRequests(this.#mode, "text", output)) this.setMode("text", output);
    else return false;
    return true;
  }

  getOutputMode(output: WireFormat): OutputMode {
    return toOutputMode(this.#mode, output);
  }

  appendUserText(text: string): void {
    this.messages.push(...this.#route.protocol.writeUserMessages([text]));
  }

  appendAssistantText(text: string): void {
    if (text.trim() !== "") this.messages.push(this.#route.protocol.writeAssistantText(text));
  }

  /** A provider that lacks a mode is sent the same request as for the next one. */
  #hasDistinctRequests(first: JsonMode, second: JsonMode, output: WireFormat): boolean {
    const serializeMode = (mode: JsonMode) =>
      JSON.stringify(this.#route.protocol.setOutputMode({}, toOutputMode(mode, output)));
    return serializeMode(first) !== serializeMode(second);
  }
}

function toOutputMode(mode: JsonMode, { format }: WireFormat): OutputMode {
  if (mode === "json_schema") return { type: "schema", format };
  return { type: mode === "json_object" ? "json" : "text" };
}
