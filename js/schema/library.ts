// What toolgate must know about a schema library's schema, beyond the JSON Schema that it emits.

import type { BranchPolicy } from "#constants";
import type { StandardIssue, StandardProps } from "./standard-schema.ts";

export type JsonSchemaObject = Record<string, unknown>;

/** Calls the library's JSON Schema converter. */
export type Convert = (libraryOptions?: Record<string, unknown>) => JsonSchemaObject;

export interface LibraryInspection {
  /** Has no computed defaults. */
  jsonSchema: JsonSchemaObject;
  /** The constraints in `jsonSchema` that the library does not check. `undefined` if that may be any of them. */
  uncheckedSchemas: unknown[] | undefined;
  keyPolicy: KeyPolicy;
  /** Whether validation runs code that `jsonSchema` does not express, such as a refinement or a transform. */
  hasCallbacks: boolean;
  hasComputedDefaults: boolean;
  hasCustomMessages: boolean;
  /** Whether the schema's author wrote the message of `issue`. */
  isCustomIssue(issue: StandardIssue): boolean;
}

/** How to detect that the library would discard a property. */
export interface KeyPolicy {
  /** Applied before the library runs, for the properties that cannot be looked up in its output. */
  branchPolicy: BranchPolicy;
  /** Whether the output must have every property of the input, which holds unless a transform restructures it. */
  preservesAllKeys: boolean;
  /** The keys that a branch of a union declares and that no transform can remove. */
  branchKeys: ReadonlySet<string>;
  /** The unions, under a transform or after a pipe, in which the JSON Schema does not predict the selected branch. */
  inexactUnions: InexactUnion[];
}

export interface InexactUnion {
  branches: UnionBranch[];
  /** The union follows a pipe, so the wasm does not check it at all. */
  isPiped: boolean;
}

export interface UnionBranch {
  validate: StandardProps["validate"];
  /** The keys that the branch declares, at any depth. */
  keys: ReadonlySet<string>;
  /** Whether its output has every property of the input that it declares. */
  preservesDeclaredKeys: boolean;
}

/** For a library that returns every property that it is given. */
export const NO_KEY_POLICY: KeyPolicy = {
  branchPolicy: "any",
  preservesAllKeys: false,
  branchKeys: new Set(),
  inexactUnions: [],
};

/** Reads the schema objects of a library that removes undeclared keys. */
export interface SchemaReader<Node> {
  getChildren(node: Node): Node[];
  /** Returns the later schemas of a pipe. They are not children, because the JSON Schema does not describe them. */
  getPipedSchemas(node: Node): Node[];
  getDeclaredKeys(node: Node): string[];
  /** Returns the branches of `node`, if it is a union that tries them in order. */
  getBranches(node: Node): Node[];
  /** Whether `node` may accept an object or an array. */
  isContainer(node: Node): boolean;
  /** Whether `node` passes its input through a transform. */
  isTransform(node: Node): boolean;
  /** Whether `node` can reject a value for a reason that JSON Schema does not express. */
  isRefinement(node: Node): boolean;
  /** Whether `node` may accept a value that its JSON Schema rejects. */
  isLenient(node: Node): boolean;
}

/** Returns `roots` and their descendants, each once. */
export function collectNodes<Node>(roots: Node[], reader: SchemaReader<Node>): Node[] {
  const nodes = new Set<Node>();
  // A lazy schema that expands forever overflows the stack here, where a loop would never end.
  const visitNode = (node: Node) => {
    if (nodes.has(node)) return;
    nodes.add(node);
    reader.getChildren(node).forEach(visitNode);
  };
  roots.forEach(visitNode);
  return [...nodes];
}

export interface StandardNode {
  "~standard"?: unknown;
}

export function createKeyPolicy<Node extends StandardNode>(
  nodes: Node[],
  reader: SchemaReader<Node>,
): KeyPolicy {
  const getKeys = (subtree: Node[]) => new Set(subtree.flatMap(reader.getDeclaredKeys));
  const transformedNodes = collectNodes(nodes.filter(reader.isTransform), reader);
  const branchNodes = collectNodes(nodes.flatMap(reader.getBranches), reader);
  const [transformedKeys, branchKeys] = [getKeys(transformedNodes), getKeys(branchNodes)];
  if (!transformedNodes.some(reader.isContainer))
    return { branchPolicy: "any", preservesAllKeys: true, branchKeys, inexactUnions: [] };
  const maySelectAnyBranch =
    branchNodes.some(reader.isRefinement) && !branchKeys.isDisjointFrom(transformedKeys);
  const isInexact = (branches: Node[]) =>
    collectNodes(branches.slice(0, -1), reader).some(reader.isLenient) &&
    collectNodes(branches, reader).some(
      (node) => reader.isContainer(node) && transformedNodes.includes(node),
    );
  const describeBranch = (branch: Node): UnionBranch => {
    const subtree = collectNodes([branch], reader);
    return {
      validate: (branch["~standard"] as StandardProps).validate,
      keys: getKeys(subtree),
      preservesDeclaredKeys: !collectNodes(subtree.filter(reader.isTransform), reader).some(
        reader.isContainer,
      ),
    };
  };
  const describeUnion = (branches: Node[], isPiped: boolean) => ({
    branches: branches.map(describeBranch),
    isPiped,
  });
  return {
    branchPolicy: maySelectAnyBranch ? "every" : "first",
    preservesAllKeys: false,
    branchKeys: branchKeys.difference(transformedKeys),
    inexactUnions: [
      ...nodes
        .map(reader.getBranches)
        .filter(isInexact)
        .map((branches) => describeUnion(branches, false)),
      ...findPipedUnions(nodes, reader).map((branches) => describeUnion(branches, true)),
    ],
  };
}

/** Returns the branches of each union that follows a pipe, if more than one of them may accept a container. */
function findPipedUnions<Node>(nodes: Node[], reader: SchemaReader<Node>): Node[][] {
  const getChildren = (node: Node) => [...reader.getChildren(node), ...reader.getPipedSchemas(node)];
  const hasContainer = (branch: Node) => collectNodes([branch], reader).some(reader.isContainer);
  return collectNodes(nodes.flatMap(reader.getPipedSchemas), { ...reader, getChildren })
    .map(reader.getBranches)
    .filter((branches) => branches.filter(hasContainer).length > 1);
}

export type PropertyOverride = [target: object, key: string, value: unknown];

/**
 * Runs `convert` while `overrides` are in place. Every converter calls a computed default, and none has an
 * option to skip it, so it is hidden from them: its result belongs to one call, and it may throw outside one.
 */
export function withOverrides<T>(overrides: PropertyOverride[], convert: () => T): T {
  const originals = overrides.map(
    ([target, key]) => [target, key, Object.getOwnPropertyDescriptor(target, key) ?? {}] as const,
  );
  try {
    for (const [target, key, value] of overrides) Object.defineProperty(target, key, { value });
    return convert();
  } finally {
    for (const [target, key, descriptor] of originals) Object.defineProperty(target, key, descriptor);
  }
}
