// Converts a client's request to wire names and wire schemas. The result depends only on the request and the
// dialect, so prompt caches and signatures over earlier messages stay valid from one turn to the next.

import { getModelMessage } from "../bindings/model-text.ts";
import { mapHistoryCalls } from "../protocols/history.ts";
import type { HttpProtocol } from "../protocols/http-protocol.ts";
import { getProviderProfile } from "../protocols/providers.ts";
import type { ToolName } from "../protocols/types.ts";
import { ignoreSchemaError } from "../retry/ignore-schema-error.ts";
import type { ToolRegistry } from "../tool/registry.ts";
import { parseExactJson } from "../util/exact-json.ts";
import { isJsonObject, type JsonObject } from "../util/json-object.ts";
import { isOpaqueTool, type RequestSchemas } from "./request-schemas.ts";
import { preferOriginalText } from "./validate-turn.ts";

export function convertRequest(
  protocol: HttpProtocol,
  request: JsonObject,
  schemas: RequestSchemas,
): JsonObject {
  const { functionSets, output } = schemas;
  const getWireName = createNameMapper(schemas);
  const mapArguments = (tool: ToolName, input: unknown) => encodeArguments(schemas, tool, input);

  let converted = protocol.mapTools(protocol.mapToolChoice(request, getWireName), {
    mapTool: ({ name, namespace }) => functionSets.get(namespace)?.wireDeclarations.get(name),
    mapName: getWireName,
    mapArguments,
  });
  const history = protocol.getMessages(converted);
  const messages = mapHistoryCalls(protocol, history, (call) =>
    call.isFreeform ? call : { ...call, name: getWireName(call), input: mapArguments(call, call.input) },
  );
  if (messages.some((message, index) => message !== history[index])) {
    converted = protocol.setMessages(converted, messages);
  }
  if (!output) return converted;

  converted = protocol.replaceOutputFormat(converted, output.format);
  // A provider without structured output has only a JSON mode, so the schema goes in the prompt.
  if (protocol.describeRequest(converted, "").outputFormat) return converted;
  return protocol.addSystemText(converted, getModelMessage("json-only") + JSON.stringify(output.schema));
}

/** The mapper is memoized, since a name that is not declared takes a conversion in the wasm. */
function createNameMapper(schemas: RequestSchemas): (tool: ToolName) => string {
  const { dialect } = getProviderProfile(schemas.provider);
  const legalNames = new Map<string, string>();
  return (tool) => {
    const { name, namespace } = tool;
    const functionSet = schemas.functionSets.get(namespace);
    const wireName = functionSet?.wireDeclarations.get(name)?.name;
    if (wireName !== undefined) return wireName;
    if (!functionSet || isOpaqueTool(schemas, tool)) return name;
    if (!legalNames.has(name))
      legalNames.set(name, functionSet.registry.getWireNameForHistory(name, dialect));
    return legalNames.get(name) as string;
  };
}

/** Arguments that cannot be encoded are unchanged: to the model they are only an example. */
function encodeArguments(
  { functionSets }: RequestSchemas,
  { name, namespace }: ToolName,
  input: unknown,
): unknown {
  const registry = functionSets.get(namespace)?.registry;
  if (typeof input === "string") return preferOriginalText(input, encodeText(registry, name, input));
  if (!isJsonObject(input)) return input;
  const text = JSON.stringify(input);
  const encoded = encodeText(registry, name, text);
  return encoded === text ? input : (parseExactJson(encoded) ?? input);
}

function encodeText(registry: ToolRegistry | undefined, toolName: string, text: string): string {
  // A schema is compiled on first use. Its error is reported if the model calls the tool.
  return ignoreSchemaError(() => registry?.getByName(toolName)?.parser.handle.encodeText(text)) ?? text;
}
