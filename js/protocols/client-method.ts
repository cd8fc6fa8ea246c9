import type { ClientMethod } from "./request-protocol.ts";

/** Returns the `create` method of the resource at `path` in `client`, bound to that resource. */
export function findCreateMethod(client: unknown, ...path: string[]): ClientMethod | undefined {
  const resource = Object(path.reduce((parent, key) => Object(parent)[key], client));
  return typeof resource.create === "function" ? resource.create.bind(resource) : undefined;
}
