// Handles a request whose body is the input of a model.

import { listTools, type RequestIssue } from "../protocols/http-protocol.ts";
import { NON_GENERATING_PATH_PATTERN } from "../protocols/http-protocols.ts";
import type { HttpProtocolName } from "../protocols/providers.ts";
import { MAX_JSON_DEPTH, parseExactJson } from "../util/exact-json.ts";
import { isJsonObject, type JsonObject } from "../util/json-object.ts";
import { decodeText, readBody } from "./body.ts";
import { convertRequest } from "./convert-request.ts";
import { createServerProfile, DialectNegotiation, type ServerProfile } from "./dialects.ts";
import { createRequestSizeError, GatewayError } from "./errors.ts";
import { Exchange } from "./exchange.ts";
import type { GatewaySettings } from "./options.ts";
import { RequestSchemaCache } from "./request-schemas.ts";
import { isPassthroughPath, type Route } from "./route.ts";
import type { UpstreamConnection } from "./upstream.ts";

interface ParsedRequest {
  /** The client's own request. */
  request: JsonObject;
  /** The same request, as it must be to continue from what the server stored. */
  reconciled: JsonObject;
  query: URLSearchParams;
}

export class ModelEndpoint {
  readonly #settings: GatewaySettings;
  readonly #schemaCache: RequestSchemaCache;
  readonly #profiles: Partial<Record<HttpProtocolName, ServerProfile>> = {};

  constructor(settings: GatewaySettings) {
    this.#settings = settings;
    this.#schemaCache = new RequestSchemaCache(settings);
  }

  async handleRequest(request: Request, route: Route, connection: UpstreamConnection): Promise<Response> {
    const { maxBodyBytes } = this.#settings;
    const bytes = await readBody(request, maxBodyBytes);
    if (!bytes) throw createRequestSizeError(maxBodyBytes);
    if (bytes.length === 0) return connection.proxyRequest(null);

    const { protocol } = route;
    const mayForward = isPassthroughPath(route, this.#settings);
    const isGeneration = !NON_GENERATING_PATH_PATTERN.test(route.path);
    const body = parseExactJson(decodeText(bytes));
    if (!isJsonObject(body)) {
      if (mayForward || !isGeneration) return connection.proxyRequest(bytes);
      const message = `The body must be an uncompressed JSON object, at most ${MAX_JSON_DEPTH} levels deep.`;
      throw new GatewayError("invalid_request", message);
    }
    const normalized = protocol.normalizeRequest(body);
    const reconciled = protocol.reconcileRequest
      ? protocol.reconcileRequest(normalized, maxBodyBytes)
      : normalized;
    if (!reconciled) throw createRequestSizeError(maxBodyBytes);

    let exchange: Exchange | undefined;
    try {
      const query = new URL(request.url).searchParams;
      if (isGeneration)
        exchange = this.#createExchange({ request: normalized, reconciled, query }, route, connection);
    } catch (error) {
      if (!(error instanceof GatewayError && mayForward)) throw error;
    }
    if (exchange) return exchange.createResponse();
    return connection.proxyRequest(reconciled === normalized ? bytes : JSON.stringify(reconciled));
  }

  /** Returns `undefined` if there is nothing to validate. Throws if the response could not be validated. */
  #createExchange(
    { request, reconciled, query }: ParsedRequest,
    { protocol, protocolName, path }: Route,
    connection: UpstreamConnection,
  ): Exchange | undefined {
    const description = protocol.describeRequest(request, path, query);
    const declarations = { tools: listTools(protocol, request), outputFormat: description.outputFormat };
    const hasDeclarations = declarations.tools.length > 0 || declarations.outputFormat !== undefined;

    const issue = description.issues.find(({ concealsTools }) => concealsTools || hasDeclarations);
    if (issue) throw createIssueError(issue);
    if (!hasDeclarations) return undefined;

    const settings = this.#settings;
    this.#profiles[protocolName] ??= createServerProfile(protocolName, settings);
    const { selector, quirks } = this.#profiles[protocolName];
    const dialects = new DialectNegotiation(selector, description.model, (target) => {
      const schemas = this.#schemaCache.getSchemas(protocol, declarations, target);
      return { schemas, wireRequest: convertRequest(protocol, reconciled, schemas) };
    });
    return new Exchange({ protocol, request, description, dialects, quirks, connection, settings });
  }
}

function createIssueError({ code, param, cause }: RequestIssue): GatewayError {
  const remedy =
    code === "unsupported_parameter" ? " To forward it unvalidated, list its path in `passthrough`." : "";
  return new GatewayError(code, `The gateway cannot validate this request: \`${param}\` ${cause}.${remedy}`, {
    param,
  });
}
