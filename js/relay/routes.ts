// Validates the relay's models, and decides the order in which a task tries them.

import type { Client } from "../protocols/client-types.ts";
import { getProviderProfile, type HttpProtocolName } from "../protocols/providers.ts";
import type { RequestProtocol } from "../protocols/request-protocol.ts";
import { requestProtocols } from "../protocols/request-protocols.ts";
import type { Quirks } from "../protocols/types.ts";
import { DEFAULT_PROVIDER, DialectSelector } from "../retry/dialect-fallback.ts";
import { CircuitBreaker } from "./circuit-breaker.ts";
import {
  JSON_MODES,
  type Model,
  type Priority,
  RELAY_PROVIDERS,
  type RelayOptions,
  type RequestFields,
} from "./options.ts";

/** A model, with its client and its state. */
export interface Route extends Model {
  client: Client;
  protocolName: HttpProtocolName;
  protocol: RequestProtocol;
  quirks: Quirks;
  dialectSelector: DialectSelector;
  breaker: CircuitBreaker;
}

/** Every route has its own new state, even if `models` holds routes. */
export function createRoutes(models: readonly (string | Model)[], defaults: RelayOptions): Route[] {
  validateModelList(models);
  const routes = models.map((model) =>
    createRoute(typeof model === "string" ? { name: model } : model, defaults),
  );
  const [first] = routes as [Route];
  const other = routes.find((route) => route.protocolName !== first.protocolName);
  if (other) {
    throw new TypeError(
      `all \`models\` must use one protocol, but "${first.name}" uses ${first.protocolName} and ` +
        `"${other.name}" uses ${other.protocolName}; create one relay for each protocol`,
    );
  }
  return routes;
}

function createRoute(model: Model, defaults: RelayOptions): Route {
  if (typeof model?.name !== "string" || model.name === "") {
    throw new TypeError("each of `models` must be a non-empty name, or an object with a `name`");
  }
  const { name, client = defaults.client, provider = defaults.provider, price, format } = model;
  const { quality = 0, weight = 0 } = model;
  const createError = (message: string) => new TypeError(`model "${name}": ${message}`);
  if (provider !== undefined && !RELAY_PROVIDERS.includes(provider)) {
    throw createError(`\`provider\` must be one of ${RELAY_PROVIDERS.join(", ")}; got ${String(provider)}`);
  }
  const profile = getProviderProfile(provider ?? DEFAULT_PROVIDER);
  const protocolName = profile.protocol as HttpProtocolName;
  const protocol = requestProtocols[protocolName];
  if (!client || !protocol.getClientMethod(client)) {
    throw createError(
      `\`client\` must be a client for the protocol ${protocolName}, such as new OpenAI({ baseURL, apiKey }), ` +
        'or new Anthropic({ apiKey }) with `provider: "anthropic"`',
    );
  }
  if (price !== undefined && !(isNonNegative(price?.input) && isNonNegative(price.output))) {
    throw createError("`price` must be { input, output }, with two non-negative numbers");
  }
  if (!Number.isFinite(quality)) throw createError("`quality` must be a finite number");
  if (!isNonNegative(weight)) throw createError("`weight` must be a non-negative number");
  if (format && !JSON_MODES.includes(format))
    throw createError(`\`format\` must be one of ${JSON_MODES.join(", ")}`);
  validateRequestFields(protocol, model.request);
  return {
    ...model,
    client,
    provider,
    protocolName,
    protocol,
    quirks: profile.quirks,
    dialectSelector: new DialectSelector({ provider, strict: model.strict }),
    breaker: new CircuitBreaker(defaults.breaker),
  };
}

function validateModelList(models: readonly unknown[]): void {
  if (!Array.isArray(models) || models.length === 0)
    throw new TypeError("`models` must be a non-empty array");
}

export function validateWeights(routes: readonly Route[]): void {
  const weighted = routes.filter(isWeighted);
  if (routes.length > 1 && weighted.length === 1) {
    throw new TypeError(
      `\`weight\` must be set on at least two \`models\`; only ${formatNames(weighted)} has one`,
    );
  }
}

export function validateRequestFields(protocol: RequestProtocol, fields: RequestFields | undefined): void {
  const reserved = protocol.reservedFields.find((field) => fields?.[field] !== undefined);
  if (reserved) throw new TypeError(`\`request.${reserved}\` is reserved and cannot be set`);
  validateSerializable("request", fields);
}

/** The client would throw the same error later, when it looks like an outage and handlers may already have run. */
export function validateSerializable(optionName: string, value: unknown): void {
  try {
    JSON.stringify(value);
  } catch (cause) {
    throw new TypeError(`\`${optionName}\` must be JSON-serializable: ${(cause as Error).message}`, {
      cause,
    });
  }
}

/** Returns the routes with these `names`, in that order. */
export function selectRoutes(routes: readonly Route[], names: readonly string[]): Route[] {
  validateModelList(names);
  return [...new Set(names)].flatMap((name) => {
    const matches = routes.filter((route) => route.name === name);
    if (matches.length > 0) return matches;
    throw new TypeError(`\`models\` has the unknown name "${name}"; expected one of ${formatNames(routes)}`);
  });
}

export function selectToolRoutes(routes: readonly Route[]): Route[] {
  const toolRoutes = routes.filter(supportsTools);
  if (toolRoutes.length > 0) return toolRoutes;
  throw new TypeError(`tools were given, but \`tools\` is false for ${formatNames(routes)}`);
}

export const supportsTools = (route: Route) => route.tools !== false;
const isWeighted = (route: Route) => route.weight !== undefined;
const isNonNegative = (value: number) => Number.isFinite(value) && value >= 0;
const formatNames = (routes: readonly Route[]) => routes.map((route) => `"${route.name}"`).join(", ");

/** A lower score goes first. A model without the field goes last. */
type Scorer = (route: Route, routes: readonly Route[]) => number;

const scoreCost: Scorer = ({ price }) => (price ? price.input + price.output : Number.MAX_VALUE);
const scoreQuality: Scorer = ({ quality }) => (quality === undefined ? Number.MAX_VALUE : -quality);
const computeRank = (getScore: Scorer, route: Route, routes: readonly Route[]) =>
  routes.filter((other) => getScore(other, routes) < getScore(route, routes)).length;

const SCORERS: Record<Priority, Scorer> = {
  cost: scoreCost,
  quality: scoreQuality,
  // Squaring prefers two middle ranks to a first and a last one.
  balanced: (route, routes) =>
    computeRank(scoreCost, route, routes) ** 2 + computeRank(scoreQuality, route, routes) ** 2,
};

export function orderRoutes(routes: readonly Route[], priority: Priority | undefined): Route[] {
  if (priority !== undefined && !Object.hasOwn(SCORERS, priority)) {
    throw new TypeError(`\`priority\` must be one of ${Object.keys(SCORERS).join(", ")}`);
  }
  const getScore = priority ? SCORERS[priority] : () => 0;
  const sorted = routes.toSorted((left, right) => getScore(left, routes) - getScore(right, routes));
  const picked = pickWeightedRoute(sorted);
  if (!picked) return sorted;
  return sorted.filter((route) => route !== picked).toSpliced(sorted.findIndex(isWeighted), 0, picked);
}

function pickWeightedRoute(routes: readonly Route[]): Route | undefined {
  let remainder = Math.random() * routes.reduce((total, { weight = 0 }) => total + weight, 0);
  return routes.find(({ weight = 0 }) => {
    remainder -= weight;
    return remainder < 0;
  });
}
