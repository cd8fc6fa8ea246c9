// Gemini's generateContent over HTTP.

import {
  asJsonObject,
  asNumber,
  asObjects,
  type JsonObject,
  mapObjects,
  updateFields,
} from "../../util/json-object.ts";
import { replaceCalls } from "../call-codec.ts";
import {
  checkObjectList,
  checkUnsupported,
  type ErrorDescription,
  type HttpProtocol,
  readDeclaration,
  replaceText,
  type ToolMapper,
} from "../http-protocol.ts";
import { getFirstCandidate, getParts, isAnswerText } from "./candidate.ts";
import { normalizeRequest } from "./normalize-request.ts";
import { decodeSchemaMessage } from "./openapi-schema.ts";
import { geminiRequests, getCallingConfig } from "./request.ts";
import { PLACEHOLDER_SIGNATURE } from "./signature.ts";
import { geminiStreamFormat } from "./stream-writer.ts";
import { geminiCallCodec } from "./turn.ts";

const ERROR_STATUSES: Record<number, string> = {
  401: "UNAUTHENTICATED",
  403: "PERMISSION_DENIED",
  422: "FAILED_PRECONDITION",
};

const UPLOAD_HEADERS = [
  "protocol",
  "command",
  "offset",
  "file-name",
  "header-content-length",
  "header-content-type",
].map((suffix) => `x-goog-upload-${suffix}`);

export const geminiHttp: HttpProtocol = {
  ...geminiRequests,
  credentialQueryParameters: ["key", "access_token"],
  versionHeaders: UPLOAD_HEADERS,
  clientHeaders: ["x-goog-api-client", "x-goog-api-key"],
  hasVersionInBaseUrl: false,
  reportsRemoteCalls: false,
  streamFormat: geminiStreamFormat,

  matchesPath: (path) => /:(stream)?generatecontent$/.test(path),
  createAuthHeaders: (apiKey) => ({ "x-goog-api-key": apiKey }),
  normalizeRequest,

  describeRequest(request, path, query) {
    const config = asJsonObject(request.generationConfig);
    const schema = findOutputSchema(config);
    const hasAlternatives = asNumber(config.candidateCount ?? 1) !== 1;
    const streamsArguments = getCallingConfig(request).streamFunctionCallArguments;
    const isStream = path.endsWith(":streamgeneratecontent");
    return {
      model: /([^/]*):\w+$/.exec(path)?.[1] ?? "",
      isStream,
      outputFormat: schema ? readDeclaration({}, schema) : undefined,
      issues: [
        ...checkObjectList(request, "tools", true),
        ...checkObjectList(request, "contents", false),
        ...checkUnsupported(
          request.cachedContent,
          "cachedContent",
          "refers to stored content, which may declare tools",
          true,
        ),
        ...checkUnsupported(
          hasAlternatives,
          "candidateCount",
          "must be 1, since only one candidate is validated",
        ),
        ...checkUnsupported(
          streamsArguments,
          "streamFunctionCallArguments",
          "delivers calls in fragments, which are not assembled",
        ),
        ...checkUnsupported(
          isStream && query && query.get("alt") !== "sse",
          "alt",
          'must be "sse" for a stream',
        ),
      ],
      serverState: "none",
      hasRemoteTools: asObjects(request.tools).some((tool) => tool.mcpServers),
    };
  },

  mapTools(request, mapper) {
    const mapTool = (tool: JsonObject) => {
      const functionDeclarations = mapObjects(tool.functionDeclarations, (declaration) =>
        mapFunction(declaration, mapper),
      );
      // The calls of computer use look like any other, and their names are not declared.
      if (tool.computerUse) mapper.mapTool({ name: "*", isFunction: false });
      return updateFields(tool, { functionDeclarations });
    };
    return updateFields(request, { tools: mapObjects(request.tools, mapTool) });
  },

  replaceOutputFormat: (request, format) => geminiRequests.setOutputMode(request, { type: "schema", format }),

  findUnreadCalls(body) {
    const first = getFirstCandidate(body);
    return asObjects(body.candidates).some((candidate) => candidate !== first)
      ? "has more than one candidate"
      : undefined;
  },

  rewriteResponse(body, { toolCalls, text, rawUsage = body.usageMetadata }) {
    const candidate = getFirstCandidate(body);
    const original = getParts(candidate);
    const withCalls = toolCalls
      ? signFirstAddedCall(replaceCalls(geminiCallCodec, original, toolCalls), original)
      : original;
    const parts = replaceText(withCalls, text, isAnswerText, (text, part) => ({ ...part, text }));
    const content = candidate?.content ? updateFields(asJsonObject(candidate.content), { parts }) : undefined;
    const candidates = candidate ? [updateFields(candidate, { content })] : body.candidates;
    return updateFields(body, { candidates, usageMetadata: rawUsage });
  },

  writeError,
};

/** The client throws only if `code` is a number from 400 to 599, so the gateway's own code is in `details`. */
function writeError({ status, code, message, param, details }: ErrorDescription): JsonObject {
  const statusName = ERROR_STATUSES[status] ?? (status >= 500 ? "UNAVAILABLE" : "INVALID_ARGUMENT");
  const info = {
    "@type": "type.googleapis.com/google.rpc.ErrorInfo",
    reason: code,
    domain: "toolgate",
    metadata: { param, ...details },
  };
  return { error: { code: status, message, status: statusName, details: [info] } };
}

/** An enum schema with the type `text/x.enum` describes plain text, which is not validated. */
function findOutputSchema(config: JsonObject): unknown {
  if (config.responseMimeType === "text/x.enum") return undefined;
  const formats = asObjects([config.responseFormat].flat()).map((format) => asJsonObject(format.text).schema);
  return config.responseJsonSchema ?? decodeSchemaMessage(config.responseSchema) ?? formats.find(Boolean);
}

function mapFunction(declaration: JsonObject, mapper: ToolMapper): JsonObject {
  const schema = declaration.parametersJsonSchema ?? decodeSchemaMessage(declaration.parameters);
  const mapped = mapper.mapTool({ ...readDeclaration(declaration, schema), isFunction: true });
  if (!mapped) return declaration;
  const { name, description, schema: parametersJsonSchema } = mapped;
  return updateFields(declaration, { name, description, parametersJsonSchema, parameters: undefined });
}

/** A call that was read from text has no signature, without which the client's next request would fail. */
function signFirstAddedCall(parts: JsonObject[], original: readonly JsonObject[]): JsonObject[] {
  const index = parts.findIndex((part) => part.functionCall);
  if (index < 0 || original.some((part) => part.functionCall)) return parts;
  return parts.with(index, { ...parts[index], thoughtSignature: PLACEHOLDER_SIGNATURE });
}
