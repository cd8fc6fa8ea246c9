// The tools of one request, and the fields of the request that name them.

import type { ToolChoice } from "../protocols/types.ts";
import { ToolRegistry } from "../tool/registry.ts";
import { SchemaError } from "../types/errors.ts";
import type { Provider } from "../types/provider.ts";
import { asJsonObject } from "../util/json-object.ts";
import { convertFunctionTools } from "./convert-tools.ts";
import type { MiddlewareOptions } from "./options.ts";
import type { CallParams, FunctionTool, ToolPart } from "./sdk-types.ts";

/** The keys of `providerOptions` under which the SDK's Responses models read `allowedTools`. */
const ALLOWED_TOOLS_KEYS = ["openai", "azure"];

export class RequestToolSet {
  /** The fields of the request that conversion changes. */
  readonly wireParams: Pick<CallParams, "tools" | "toolChoice" | "providerOptions"> = {};
  readonly registry: ToolRegistry;
  /** The tools that are omitted because their schema is unusable. */
  readonly errorByName = new Map<string, SchemaError>();
  /** The calls that the request permits. */
  readonly toolChoice: ToolChoice = { mode: "auto" };
  readonly #provider: Provider;
  /** The provider's built-in tools, which have no schema here. */
  readonly #builtInNames: Set<string>;

  constructor(params: CallParams, provider: Provider, options: MiddlewareOptions) {
    const { tools = [], toolChoice } = params;
    const functionTools = tools.filter((tool): tool is FunctionTool => tool.type === "function");
    const conversions = convertFunctionTools(functionTools, provider, options);
    const entries = [];
    const wireTools = [];
    for (const tool of tools) {
      const conversion = conversions.get(tool.name);
      if (conversion instanceof SchemaError) {
        if (toolChoice?.toolName === tool.name) throw conversion;
        this.errorByName.set(tool.name, conversion);
        continue;
      }
      wireTools.push(conversion?.wireTool ?? tool);
      if (conversion) entries.push(conversion.entry);
    }
    this.#provider = provider;
    this.#builtInNames = new Set(tools.map(({ name }) => name).filter((name) => !conversions.has(name)));
    this.registry = new ToolRegistry(entries);
    if (params.tools) this.wireParams.tools = wireTools;
    this.#convertAllowedTools(params);
    this.#convertToolChoice(params);
  }

  /** Whether `part` calls one of the user's function tools, or a tool that does not exist. */
  isFunctionCall(part: ToolPart): boolean {
    return !part.providerExecuted && !this.#builtInNames.has(part.toolName);
  }

  getOriginalName(wireName: string): string {
    const resolved = this.registry.resolveName(wireName);
    return "ok" in resolved ? wireName : resolved.tool.name;
  }

  getWireName(name: string): string {
    return this.#builtInNames.has(name) ? name : this.registry.getWireNameForHistory(name, this.#provider);
  }

  #convertAllowedTools({ providerOptions }: CallParams): void {
    for (const key of ALLOWED_TOOLS_KEYS) {
      const settings = asJsonObject(providerOptions?.[key]);
      const allowedTools = asJsonObject(settings.allowedTools);
      if (!Array.isArray(allowedTools.toolNames)) continue;
      const toolNames = allowedTools.toolNames.map((name) => this.registry.getByName(name)?.wireName ?? name);
      this.wireParams.providerOptions = {
        ...(this.wireParams.providerOptions ?? providerOptions),
        [key]: { ...settings, allowedTools: { ...allowedTools, toolNames } },
      };
      // Other models do not receive the option.
      if (this.#provider === "openai-responses")
        this.toolChoice.allowed = toolNames.map((name) => ({ name }));
    }
  }

  #convertToolChoice({ toolChoice }: CallParams): void {
    if (toolChoice?.type === "none") this.toolChoice.mode = "none";
    if (toolChoice?.toolName === undefined) return;
    const name = this.getWireName(toolChoice.toolName);
    this.wireParams.toolChoice = { ...toolChoice, toolName: name };
    this.toolChoice.allowed = [{ name }];
  }
}
