import type { Path } from "toolgate/slim";

export function formatCount(count: number, noun: string): string {
  return `${count.toLocaleString("en")} ${noun}${count === 1 ? "" : "s"}`;
}

/** Formats `path` as the feedback does: `items[0].sku`. */
export function formatPath(path: Path): string {
  const segments = path.map((segment) =>
    /^[\p{L}_$][\p{L}\d_$-]*$/u.test(`${segment}`) ? `.${segment}` : `[${JSON.stringify(segment)}]`,
  );
  return segments.join("").replace(/^\./, "");
}

export function formatJson(value: unknown): string {
  return JSON.stringify(value, null, 2);
}

export function getErrorMessage(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}
