import type { InexactUnion, UnionBranch } from "../schema/library.ts";
import type { Path } from "../types/result.ts";
import { type Container, isContainer } from "../util/json-object.ts";
import { isPromiseLike, suppressRejection } from "../util/promise.ts";

/**
 * Returns the paths in `input` that are absent from `output`, a schema library's result for it. Only the keys
 * and indexes for which `mustBeKept` is true are reported.
 */
export function findDiscardedPaths(
  input: unknown,
  output: unknown,
  mustBeKept: (segment: string | number) => boolean,
): Path[] {
  const discardedPaths: Path[] = [];
  const path: Path = [];

  function visitValue(source: unknown, result: unknown): void {
    if (source === result || !isContainer(source) || !isContainer(result)) return;
    const keys = Array.isArray(source) ? undefined : Object.keys(source);
    // A library usually keeps the order of keys, and comparing two of them is much faster than a lookup.
    const resultKeys = keys && Object.keys(result);
    const children = Array.isArray(source) ? source : Object.values(source);
    for (let index = 0; index < children.length; index++) {
      const segment = keys?.[index] ?? index;
      if (segment !== resultKeys?.[index] && !Object.hasOwn(result, segment)) {
        if (mustBeKept(segment)) discardedPaths.push([...path, segment]);
      } else if (typeof children[index] === "object") {
        path.push(segment);
        visitValue(children[index], result[segment]);
        path.pop();
      }
    }
  }

  visitValue(input, output);
  return discardedPaths;
}

/**
 * Returns the paths in `input` that a later branch of a union would keep, but that the first branch to accept the
 * value discards. A transform hides the union's output, so its branches are run on each container in `input`.
 */
export function findPathsDiscardedByBranch(input: unknown, { branches, isPiped }: InexactUnion): Path[] {
  const isUnionKey = (key: string) => branches.some(({ keys }) => keys.has(key));
  return listContainers(input).flatMap(([path, container]) => {
    const matches = iterateMatches(container, branches);
    const first = matches.next().value;
    if (!first) return [];
    const paths = isContainer(first.output)
      ? findDiscardedPaths(
          container,
          first.output,
          (segment) => typeof segment === "number" || isUnionKey(segment),
        )
      : listContainers(container).flatMap(([parentPath, parent]) =>
          Object.keys(parent)
            .filter((key) => isUnionKey(key) && !first.keys.has(key))
            .map((key) => [...parentPath, key]),
        );
    return paths.length > 0 && (isPiped || !matches.next().done)
      ? paths.map((rest) => [...path, ...rest])
      : [];
  });
}

/** Yields the branches that may accept `value`. `output` is absent if it is restructured or asynchronous. */
function* iterateMatches(
  value: unknown,
  branches: UnionBranch[],
): Generator<{ keys: ReadonlySet<string>; output?: unknown }, undefined> {
  for (const { validate, keys, preservesDeclaredKeys } of branches) {
    let result: ReturnType<typeof validate>;
    try {
      result = validate(value);
    } catch {
      // A callback threw on a container that belongs to another part of the schema.
      continue;
    }
    if (isPromiseLike(result)) {
      suppressRejection(result);
      yield { keys };
    } else if (!result.issues) {
      yield preservesDeclaredKeys ? { keys, output: result.value } : { keys };
    }
  }
}

/** Returns `value` and its descendants, if they are containers, each with its path. */
function listContainers(value: unknown, path: Path = []): [Path, Container][] {
  if (!isContainer(value)) return [];
  const descendants = Object.entries(value).flatMap(([key, child]) =>
    isContainer(child) ? listContainers(child, [...path, Array.isArray(value) ? Number(key) : key]) : [],
  );
  return [[path, value], ...descendants];
}
