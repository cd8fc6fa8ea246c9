import type { UnparsedCall } from "../execution/parse-calls.ts";
import type { Path } from "../types/result.ts";
import { isContainer } from "../util/json-object.ts";

/** Finds each call's arguments in a response. In every protocol they are beside the tool's name. */
export class ArgumentLocator {
  readonly #text: string;
  readonly #membersByValue = new Map<unknown, { parent: object; path: Path }[]>();

  constructor({ text, value }: { text: string; value: unknown }) {
    this.#text = text;
    this.#indexMembers(value, []);
  }

  /** Calls with identical arguments must be passed in order. */
  findArguments({ source, isText, arguments: text }: UnparsedCall): { text: string; path: Path } | undefined {
    if (isText || (typeof source.input === "string" && source.input !== text)) return undefined;
    const members = this.#membersByValue.get(source.input) ?? [];
    const index = members.findIndex(({ parent }) => "name" in parent && parent.name === source.name);
    const [member] = index < 0 ? [] : members.splice(index, 1);
    return member && { text: this.#text, path: member.path };
  }

  #indexMembers(parent: unknown, parentPath: Path): void {
    if (!isContainer(parent)) return;
    for (const [key, value] of Array.isArray(parent) ? parent.entries() : Object.entries(parent)) {
      const path = [...parentPath, key];
      if ("name" in parent && key !== "name") {
        const members = this.#membersByValue.get(value) ?? [];
        members.push({ parent, path });
        this.#membersByValue.set(value, members);
      }
      this.#indexMembers(value, path);
    }
  }
}
