import type { Path } from "toolgate/slim";
import { parseInputDocument } from "toolgate/slim/input";
import { formatJson } from "../format.ts";

interface NumberMember {
  parent: object;
  key: string | number;
  path: Path;
}

/** Pretty-prints `text`, which logs often have on one line. Each number keeps its digits. */
export function formatSource(text: string): string {
  const document = parseInputDocument(text);
  if (!document.ok) return text;
  const members = [...findNumbers(document.value, [])];
  for (const [index, { range }] of document.locate(members.map(({ path }) => path)).entries()) {
    const { parent, key } = members[index] as NumberMember;
    try {
      Reflect.set(parent, key, JSON.rawJSON(text.slice(range.start, range.end)));
    } catch {
      // The source is not a JSON number, such as `+1` or `.5`, so the repaired value is written.
    }
  }
  return formatJson(document.value);
}

function* findNumbers(parent: unknown, parentPath: Path): Generator<NumberMember> {
  if (typeof parent !== "object" || parent === null) return;
  for (const [key, value] of Array.isArray(parent) ? parent.entries() : Object.entries(parent)) {
    const path = [...parentPath, key];
    if (typeof value === "number") yield { parent, key, path };
    else yield* findNumbers(value, path);
  }
}
