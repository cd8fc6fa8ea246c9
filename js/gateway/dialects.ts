// Selects the dialect in which a request's schemas are sent, and falls back if the server rejects them.

import { getProviderProfile, type HttpProtocolName } from "../protocols/providers.ts";
import type { ServerError } from "../protocols/server-error.ts";
import type { Quirks } from "../protocols/types.ts";
import { DEFAULT_PROVIDER, DialectSelector, mayBeSchemaError } from "../retry/dialect-fallback.ts";
import type { Provider, Target } from "../types/provider.ts";
import type { JsonObject } from "../util/json-object.ts";
import { GatewayError } from "./errors.ts";
import type { GatewaySettings } from "./options.ts";
import { type RequestSchemas, serializeWireSchemas } from "./request-schemas.ts";

/** The provider for each protocol, if `provider` is not one of that protocol's. Chat's is negotiated. */
const DEFAULT_PROVIDERS: Record<HttpProtocolName, Provider | undefined> = {
  "openai-chat": undefined,
  "openai-responses": "openai-responses",
  "anthropic-messages": "anthropic",
  gemini: "gemini",
};

const OPENAI_PROVIDERS: readonly Provider[] = ["openai", "openai-responses"];

export interface ServerProfile {
  selector: DialectSelector;
  quirks: Quirks;
}

export function createServerProfile(
  protocolName: HttpProtocolName,
  settings: GatewaySettings,
): ServerProfile {
  // OpenAI serves two protocols, so either of its names applies to both.
  const isOpenAi = settings.provider !== undefined && OPENAI_PROVIDERS.includes(settings.provider);
  const candidates = isOpenAi ? OPENAI_PROVIDERS : [settings.provider ?? []].flat();
  const namedProvider = candidates.find((name) => getProviderProfile(name).protocol === protocolName);
  const provider = namedProvider ?? DEFAULT_PROVIDERS[protocolName];
  // Workers AI's own response format is not one that the gateway can rewrite.
  const quirks = { ...getProviderProfile(provider ?? DEFAULT_PROVIDER).quirks, hasWorkersAiFormat: false };
  return { selector: new DialectSelector({ provider, strict: namedProvider ? undefined : false }), quirks };
}

export interface ConvertedRequest {
  schemas: RequestSchemas;
  wireRequest: JsonObject;
}

/** The dialect of one client request. */
export class DialectNegotiation {
  readonly #selector: DialectSelector;
  readonly #model: string;
  readonly #convert: (target: Target) => ConvertedRequest;
  readonly #remainingTargets: Target[];
  #current: ConvertedRequest;
  #hasFallenBack = false;

  /** Throws what `convert` throws for the preferred dialect. */
  constructor(selector: DialectSelector, model: string, convert: (target: Target) => ConvertedRequest) {
    this.#selector = selector;
    this.#model = model;
    this.#convert = convert;
    this.#remainingTargets = [...selector.listDialects(model)];
    this.#current = convert(this.#remainingTargets.shift() as Target);
  }

  get schemas(): RequestSchemas {
    return this.#current.schemas;
  }

  get wireRequest(): JsonObject {
    return this.#current.wireRequest;
  }

  /** Switches to the next dialect if that may resolve `error`. Returns whether it did. */
  tryNextDialect(error: ServerError): boolean {
    const target = mayBeSchemaError(error) && this.#remainingTargets.shift();
    if (!target) return false;
    try {
      const next = this.#convert(target);
      if (serializeWireSchemas(next.schemas) === serializeWireSchemas(this.schemas)) return false;
      this.#current = next;
    } catch (conversionError) {
      // The schemas cannot be sent in that dialect, so the upstream's error is the one to report.
      if (conversionError instanceof GatewayError) return false;
      throw conversionError;
    }
    this.#hasFallenBack = true;
    return true;
  }

  /** Call this when the server has accepted a request. */
  confirmDialect(): void {
    if (this.#hasFallenBack) this.#selector.recordFallback(this.#model);
  }
}
