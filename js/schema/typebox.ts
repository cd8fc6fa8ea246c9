// TypeBox stores `Refine` and `Codec` callbacks and computed defaults inside a JSON Schema, and `JSON.stringify`
// silently drops them. This module runs them after JSON Schema validation.

import { Stage } from "#constants";
import type { ToolConfig } from "#glue";
import { ToolHandle } from "../bindings/tool-handle.ts";
import { SchemaError } from "../types/errors.ts";
import type { Path } from "../types/result.ts";
import { type Container, isContainer } from "../util/json-object.ts";
import type { StandardIssue, StandardResult } from "./standard-schema.ts";

interface SchemaNode {
  "~refine"?: { check(value: unknown): unknown; error(value: unknown): string }[];
  "~codec"?: { decode(value: unknown): unknown };
  default?: () => unknown;
  properties?: Record<string, SchemaNode>;
  patternProperties?: Record<string, SchemaNode>;
  additionalProperties?: SchemaNode;
  items?: SchemaNode | SchemaNode[];
  anyOf?: SchemaNode[];
  allOf?: SchemaNode[];
}

export type TypeBoxValidator = (value: unknown) => StandardResult<unknown>;

/** Keywords whose value is a collection of subschemas. `items` is either one subschema or an array. */
const COLLECTION_KEYWORDS = ["properties", "patternProperties", "anyOf", "allOf"];
const SUPPORTED_KEYWORDS = [...COLLECTION_KEYWORDS, "additionalProperties", "items"];

/** Returns `undefined` if `schema` has no callbacks. The caller must have checked that it is serializable. */
export function createTypeBoxValidator(schema: unknown, config: ToolConfig): TypeBoxValidator | undefined {
  if (!hasTypeBoxCallbacks(schema)) return undefined;
  const runner = new CallbackRunner(schema, config);
  return (value) => {
    const issues = runner.collectIssues(schema, value, []);
    return issues.length > 0 ? { issues } : { value: runner.decodeValue(schema, value) };
  };
}

/** Whether the property `key` of `container` is a function that a TypeBox schema has as its `default`. */
export function isComputedDefault(container: object, key: string): boolean {
  return key === "default" && "~kind" in container && typeof Reflect.get(container, key) === "function";
}

/** Whether the property `key` of `container` is a TypeBox `pattern` that is a RegExp, with no flag but `u`. */
export function isRegExpPattern(container: object, key: string): boolean {
  const pattern: unknown = key === "pattern" && "~kind" in container && Reflect.get(container, key);
  return pattern instanceof RegExp && ["", "u"].includes(pattern.flags);
}

/** Writes each RegExp as its source, where `JSON.stringify` alone would write `{}`. */
export function serializeTypeBoxSchema(schema: unknown): string {
  return JSON.stringify(schema, (_, value) => (value instanceof RegExp ? value.source : value));
}

export function hasTypeBoxCallbacks(root: unknown): root is SchemaNode {
  const queue = [root].filter(isContainer);
  for (const value of queue) {
    // A schema that was parsed from JSON may also have these keys, but not with functions as values.
    const { "~refine": refinements, "~codec": codec } = value as SchemaNode;
    if (typeof (refinements?.[0]?.check ?? codec?.decode) === "function") return true;
    if (isComputedDefault(value, "default")) return true;
    for (const child of Object.values(value)) if (isContainer(child)) queue.push(child);
  }
  return false;
}

class CallbackRunner {
  /** The nodes that have a callback, directly or in a descendant. */
  readonly #nodesWithCallbacks = new Set<SchemaNode | undefined>();
  readonly #branchValidators = new Map<SchemaNode, ToolHandle>();
  readonly #config: ToolConfig;

  constructor(root: SchemaNode, config: ToolConfig) {
    this.#config = config;
    this.#registerNode(root, []);
  }

  /** A refinement runs only if all refinements of the value's children have passed. */
  collectIssues(node: SchemaNode | undefined, value: unknown, path: Path): StandardIssue[] {
    if (!node || !this.#nodesWithCallbacks.has(node)) return [];
    const nestedIssues = [
      ...getChildSchemas(node, value).flatMap(([key, subschema]) =>
        this.collectIssues(subschema, (value as Container)[key], [...path, key]),
      ),
      ...(node.allOf ?? []).flatMap((subschema) => this.collectIssues(subschema, value, path)),
      ...this.#selectBranch(node, value, path).issues,
    ];
    if (nestedIssues.length > 0) return nestedIssues;
    const failedRefinement = node["~refine"]?.find(
      (refinement) => !requireSyncCheck(refinement.check(value)),
    );
    return failedRefinement ? [{ path, message: failedRefinement.error(value) }] : [];
  }

  /** Adds computed defaults, and applies codecs bottom-up. Does not mutate `input`. */
  decodeValue(node: SchemaNode | undefined, input: unknown): unknown {
    if (!node || !this.#nodesWithCallbacks.has(node)) return input;
    const value = this.#config.defaults === false ? input : addComputedDefaults(node, input);
    let decoded = value;
    const entries = getChildSchemas(node, value).map(
      ([key, subschema]) => [key, this.decodeValue(subschema, (value as Container)[key])] as const,
    );
    if (entries.length > 0) {
      decoded = Array.isArray(value) ? entries.map(([, child]) => child) : Object.fromEntries(entries);
    }
    for (const subschema of [...(node.allOf ?? []), this.#selectBranch(node, value, []).branch]) {
      decoded = mergeDecodedValues(value, decoded, this.decodeValue(subschema, value));
    }
    return node["~codec"] ? node["~codec"].decode(decoded) : decoded;
  }

  /** Returns the first `anyOf` branch that accepts `value`, or else the issues of the first that fails only a refinement. */
  #selectBranch(
    { anyOf }: SchemaNode,
    value: unknown,
    path: Path,
  ): { branch?: SchemaNode; issues: StandardIssue[] } {
    if (!anyOf?.some((branch) => this.#nodesWithCallbacks.has(branch))) return { issues: [] };
    let firstIssues: StandardIssue[] | undefined;
    for (const branch of anyOf) {
      if (!this.#branchValidators.get(branch)?.parseValue(Stage.ValidateOnly, value).ok) continue;
      const issues = this.collectIssues(branch, value, path);
      if (issues.length === 0) return { branch, issues };
      firstIssues ??= issues;
    }
    return { issues: firstIssues ?? [{ path, message: "fits none of the alternatives" }] };
  }

  #registerNode(node: SchemaNode, path: Path): void {
    this.#nodesWithCallbacks.add(node);
    for (const [keyword, keywordValue] of Object.entries(node)) {
      if (!hasTypeBoxCallbacks(keywordValue)) continue;
      if (!SUPPORTED_KEYWORDS.includes(keyword)) {
        const message = `a TypeBox refinement, codec or computed default under ${keyword} cannot be run: move it to \`check\``;
        throw new SchemaError(message, [...path, keyword]);
      }
      if (COLLECTION_KEYWORDS.includes(keyword) || Array.isArray(keywordValue)) {
        for (const [key, subschema] of Object.entries(keywordValue)) {
          if (hasTypeBoxCallbacks(subschema)) this.#registerNode(subschema, [...path, keyword, key]);
        }
      } else {
        this.#registerNode(keywordValue, [...path, keyword]);
      }
    }
    for (const branch of node.anyOf ?? []) {
      this.#branchValidators.set(
        branch,
        new ToolHandle({ formats: this.#config.formats }, `${serializeTypeBoxSchema(branch)}\n{}`),
      );
    }
  }
}

function addComputedDefaults({ properties = {} }: SchemaNode, value: unknown): unknown {
  if (!isContainer(value) || Array.isArray(value)) return value;
  const defaults = Object.entries(properties)
    .filter(
      ([key, subschema]) =>
        !Object.hasOwn(value, key) && isContainer(subschema) && isComputedDefault(subschema, "default"),
    )
    .map(([key, subschema]) => [key, (subschema as SchemaNode).default?.()]);
  return defaults.length > 0 ? { ...value, ...Object.fromEntries(defaults) } : value;
}

/** Pairs each key or index of `value` with the subschema that applies to it. */
function getChildSchemas(node: SchemaNode, value: unknown): [string | number, SchemaNode | undefined][] {
  const { items, properties = {}, patternProperties = {}, additionalProperties } = node;
  if (Array.isArray(value))
    return value.map((_, index) => [index, Array.isArray(items) ? items[index] : items]);
  if (!isContainer(value)) return [];
  const patterns = Object.entries(patternProperties).map(([source, subschema]) => ({
    regex: new RegExp(source),
    subschema,
  }));
  return Object.keys(value).map((key) => {
    if (Object.hasOwn(properties, key)) return [key, properties[key]];
    return [key, patterns.find(({ regex }) => regex.test(key))?.subschema ?? additionalProperties];
  });
}

/** Merges the results of decoding `original` with two schemas. If both changed a property, `second` takes precedence. */
function mergeDecodedValues(original: unknown, first: unknown, second: unknown): unknown {
  if (first === original) return second;
  if (second === original) return first;
  if (!isContainer(original) || !isContainer(first) || !isContainer(second) || Array.isArray(second)) {
    return second;
  }
  const changedEntries = Object.entries(second).filter(([key, child]) => child !== original[key]);
  return { ...first, ...Object.fromEntries(changedEntries) };
}

/** A promise is truthy, so an async refinement would always pass. */
function requireSyncCheck(checkResult: unknown): unknown {
  if (checkResult instanceof Promise) throw new SchemaError("a TypeBox refinement must be synchronous");
  return checkResult;
}
