// Converts an input for a provider. Whatever is not in the result is reported.

import { convertTools } from "../bindings/convert.ts";
import { getProviderProfile, type ProviderProfile } from "../protocols/providers.ts";
import { keepUnsafeNumber } from "../tool/json-document.ts";
import { SchemaError } from "../types/errors.ts";
import type { Provider, Target } from "../types/provider.ts";
import { asJsonObject, asObjects, type JsonObject, mapObjects } from "../util/json-object.ts";
import { createDiagnostic, createErrorDiagnostic, sortByTool } from "./diagnostics.ts";
import { ENVELOPES } from "./envelopes.ts";
import { isBuiltInSupported } from "./lint-input.ts";
import { getFieldPath } from "./read-entry.ts";
import { toDefinedTool } from "./read-tools.ts";
import type { InputDiagnostic, InputTool, ToolGroup, ToolInput } from "./types.ts";

export interface RequestField {
  /** Its path in the request, such as `tools` or `text.format`. */
  name: string;
  /** Write it with `JSON.stringify`: a large integer is a `JSON.rawJSON` object. */
  value: unknown;
}

export interface InputConversion {
  /** Undefined if the input has no tool, or if none could be converted. */
  tools?: RequestField | undefined;
  outputFormat?: RequestField | undefined;
  changes: InputDiagnostic[];
  /** The tools that are not in the result. */
  skipped: InputDiagnostic[];
  /** The fields that are not in the result, such as MCP's `annotations`. */
  omittedFields: InputDiagnostic[];
  /** Why the tools cannot be sent in one request, such as their number. `tools` is then undefined. */
  error?: string | undefined;
}

interface ConvertedTool {
  tool: InputTool;
  /** One element of `tools`, or of Gemini's `functionDeclarations`. */
  definition: JsonObject;
}

/** `strict` defaults to whether any tool in `input` sets it. */
export function convertInput(input: ToolInput, target: Target): InputConversion {
  return new InputConverter(input, target).convert();
}

/** Whether `tools` are converted in strict mode. One mode applies to a whole request. */
export function resolveStrict(tools: readonly InputTool[], strict: boolean | undefined): boolean {
  return strict ?? tools.some((tool) => tool.strict);
}

class InputConverter {
  readonly #input: ToolInput;
  readonly #provider: Provider;
  readonly #strict: boolean | undefined;
  readonly #profile: ProviderProfile;
  readonly #result: InputConversion = { changes: [], skipped: [], omittedFields: [] };

  constructor(input: ToolInput, { provider, strict }: Target) {
    this.#input = input;
    this.#provider = provider;
    this.#strict = strict;
    this.#profile = getProviderProfile(provider);
  }

  convert(): InputConversion {
    const { tools } = this.#input;
    const { toolsField, outputFormatField } = ENVELOPES[this.#profile.protocol];
    const result = this.#result;
    const usable = tools.filter((tool) => this.#checkUsable(tool));
    try {
      const value = this.#convertList(usable.filter(({ kind }) => kind !== "output-format"));
      if (value.length > 0) result.tools = { name: toolsField, value };
    } catch (error) {
      if (!(error instanceof SchemaError)) throw error;
      result.error = error.message;
    }
    for (const format of usable.filter(({ kind }) => kind === "output-format")) {
      if (result.outputFormat) {
        this.#skipTool(format, "skipped", "a request has only one output format");
        continue;
      }
      const { payload, converted } = this.#convertSchemas([format], true);
      if (converted.length > 0) result.outputFormat = { name: outputFormatField, value: payload };
    }
    return { ...result, skipped: sortByTool(result.skipped, tools) };
  }

  #checkUsable(tool: InputTool): boolean {
    if (tool.error) this.#result.skipped.push(createErrorDiagnostic(tool, tool.error));
    else if (tool.kind !== "built-in" || isBuiltInSupported(tool, this.#input, this.#provider)) return true;
    else this.#skipTool(tool, "built-in", "this built-in tool belongs to another API");
    return false;
  }

  /** Returns the value of `tools`, in the order of the input: a cache breakpoint applies to what precedes it. */
  #convertList(tools: InputTool[]): unknown[] {
    const { protocol } = this.#profile;
    const getNamespace = (tool: InputTool) =>
      protocol === "openai-responses" && tool.protocol === protocol ? tool.group : undefined;
    const definitionByTool = new Map<InputTool, unknown>();
    for (const group of Map.groupBy(
      tools.filter(({ kind }) => kind !== "built-in"),
      getNamespace,
    ).values()) {
      for (const { tool, definition } of this.#convertFunctions(group))
        definitionByTool.set(tool, definition);
    }

    const list: unknown[] = [];
    const itemsByGroup = new Map<ToolGroup, unknown[]>();
    const geminiGroup = protocol === "gemini" ? { key: "functionDeclarations", fields: {} } : undefined;
    for (const tool of tools) {
      const definition = tool.kind === "built-in" ? tool.definition : definitionByTool.get(tool);
      if (!definition) continue;
      const group = getNamespace(tool) ?? (tool.kind === "built-in" ? undefined : geminiGroup);
      if (group && !itemsByGroup.has(group)) {
        const items: unknown[] = [];
        itemsByGroup.set(group, items);
        list.push({ ...group.fields, [group.key]: items });
      }
      ((group && itemsByGroup.get(group)) ?? list).push(definition);
      if (tool.group?.fields.name !== undefined && group !== tool.group)
        this.#omitField(tool, "namespace", tool.path);
    }
    return list;
  }

  #convertFunctions(tools: InputTool[]): ConvertedTool[] {
    // Tools of different namespaces may have the same name.
    const names = new Set<string>();
    const uniqueTools = tools.filter((tool) => {
      if (!names.has(tool.name)) return names.add(tool.name);
      this.#skipTool(tool, "duplicate-name", "a tool in another namespace has the same name");
      return false;
    });
    const { payload, converted } = this.#convertSchemas(uniqueTools, false);
    const list = asObjects(payload);
    const definitions = this.#profile.protocol === "gemini" ? asObjects(list[0]?.functionDeclarations) : list;
    return converted.map(({ tool, wireTool }, index) => {
      const encode = (example: JsonObject) => {
        const parser = toDefinedTool(tool)["~parser"].withWireSchema({
          ...wireTool,
          provider: this.#profile.dialect,
        });
        return asJsonObject(parser.handle.encodeArguments(example));
      };
      return { tool, definition: this.#addExtraFields(tool, definitions[index] as JsonObject, encode) };
    });
  }

  /** Records the changes, and the tools that could not be converted. */
  #convertSchemas(tools: InputTool[], isResponseFormat: boolean) {
    const inputs = tools.map((tool) => ({
      name: tool.name,
      description: tool.description,
      handle: toDefinedTool(tool)["~parser"].handle,
    }));
    const strict = resolveStrict(tools, this.#strict);
    const options = { provider: this.#profile.dialect, strict, isResponseFormat, includeChanges: true };
    const conversion = convertTools(inputs, options, keepUnsafeNumber);
    const toolByName = new Map(tools.map((tool) => [tool.name, tool]));
    for (const change of conversion.changes) {
      this.#result.changes.push(createDiagnostic(toolByName.get(change.tool) as InputTool, change));
    }
    const converted = conversion.tools.flatMap((wireTool, index) => {
      const tool = tools[index] as InputTool;
      if (wireTool.error) {
        this.#result.skipped.push(createDiagnostic(tool, { code: "invalid-schema", ...wireTool.error }));
        return [];
      }
      if (tool.strict !== undefined && tool.strict !== wireTool.strict) {
        const message = `strict is now ${wireTool.strict}`;
        this.#result.changes.push(createDiagnostic(tool, { code: "strict", message }));
      }
      return [{ tool, wireTool }];
    });
    return { payload: conversion.payload, converted };
  }

  /** A field is retained only in the protocol that it was written for. */
  #addExtraFields(
    tool: InputTool,
    definition: JsonObject,
    encode: (example: JsonObject) => JsonObject,
  ): JsonObject {
    const { protocol, quirks } = this.#profile;
    if (tool.protocol !== protocol || quirks.rejectsUnknownFields) {
      for (const field of tool.extraFields) this.#omitField(tool, field.key, getFieldPath(tool, field));
      return definition;
    }
    const getFields = (isInDeclaration: boolean) =>
      Object.fromEntries(
        tool.extraFields
          .filter((field) => field.isInDeclaration === isInDeclaration)
          .map(({ key, value }) => [key, key === "input_examples" ? mapObjects(value, encode) : value]),
      );
    const { declarationKey: key } = ENVELOPES[protocol];
    if (!key) return { ...definition, ...getFields(true), ...definition };
    const declaration = asJsonObject(definition[key]);
    return {
      ...definition,
      ...getFields(false),
      [key]: { ...declaration, ...getFields(true), ...declaration },
    };
  }

  #skipTool(tool: InputTool, code: string, message: string): void {
    this.#result.skipped.push(createDiagnostic(tool, { code, message }));
  }

  #omitField(tool: InputTool, key: string, path: InputDiagnostic["path"]): void {
    const message = `"${key}" is left out, since it is not a field of this provider's tools`;
    this.#result.omittedFields.push({ tool, code: "omitted-field", message, path, pathInSchema: [] });
  }
}
