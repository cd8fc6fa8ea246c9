// Inspects an ArkType type through its nodes. ArkType keeps undeclared keys, and throws when a union is defined
// whose branches would give different results for one value.

import {
  type Convert,
  type LibraryInspection,
  NO_KEY_POLICY,
  type PropertyOverride,
  withOverrides,
} from "./library.ts";
import type { StandardProps } from "./standard-schema.ts";

export interface ArkNode extends DefaultHolder {
  kind: string;
  meta: ArkMetadata;
  /** The node and all of its descendants. */
  references: ArkNode[];
  /** The fixed elements of a tuple. */
  leading?: DefaultHolder[];
  /** The input of a morph, and the input that it is declared to have. */
  head?: { isUnknown(): boolean };
  declaredIn?: unknown;
  flags?: string;
  "~standard": StandardProps;
}

interface DefaultHolder {
  default?: unknown;
}

interface ArkMetadata {
  keyword?: string;
  format?: string;
  jsonSchema?: { format?: string };
  message?: unknown;
  problem?: unknown;
  expected?: unknown;
}

/** The formats that ArkType checks, by keyword. Any other `format` is only metadata. */
const CHECKED_FORMATS: Record<string, string> = {
  "string.email": "email",
  "string.url": "uri",
  "string.uuid": "uuid",
};

export function inspectArkTypeSchema({ references: nodes }: ArkNode, convert: Convert): LibraryInspection {
  let isConverting = true;
  const computedDefaults = nodes
    .flatMap((node) => (node.kind === "optional" ? [node] : (node.leading ?? [])))
    .flatMap((holder): PropertyOverride[] => {
      const compute = holder.default;
      // ArkType may cache a node that it derives during the conversion, so the replacement must stay usable.
      return typeof compute === "function"
        ? [[holder, "default", () => (isConverting ? undefined : compute())]]
        : [];
    });
  try {
    return withOverrides(computedDefaults, () => ({
      jsonSchema: convert(),
      uncheckedSchemas: nodes.flatMap(getUncheckedSchemas),
      keyPolicy: NO_KEY_POLICY,
      hasComputedDefaults: computedDefaults.length > 0,
      hasCallbacks: nodes.some(({ kind, flags }) => kind === "predicate" || kind === "morph" || flags),
      hasCustomMessages: nodes.some(({ meta }) => hasCustomMessage(meta)),
      isCustomIssue(issue) {
        const { code, meta = {} } = issue as { code?: string; meta?: ArkMetadata };
        return hasCustomMessage(meta) || (code === "predicate" && !meta.keyword);
      },
    }));
  } finally {
    isConverting = false;
  }
}

function hasCustomMessage({ message, problem, expected }: ArkMetadata): boolean {
  return (message ?? problem ?? expected) !== undefined;
}

function getUncheckedSchemas(node: ArkNode): unknown[] {
  const { kind, meta, head, declaredIn } = node;
  // The input of such a morph is only declared, or is the JSON Schema of another library's schema.
  if (kind === "morph" && (declaredIn || (head?.isUnknown() ?? true))) {
    return [node["~standard"].jsonSchema.input({ target: "draft-2020-12" })];
  }
  const format = meta.jsonSchema?.format ?? meta.format;
  const isChecked = (descendant: ArkNode) => CHECKED_FORMATS[descendant.meta.keyword ?? ""] === format;
  if (format === undefined) return meta.jsonSchema ? [meta.jsonSchema] : [];
  return [{ ...meta.jsonSchema, format: node.references.some(isChecked) ? undefined : format }];
}
