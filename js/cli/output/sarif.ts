// Findings in SARIF 2.1.0, for code scanning.

import { isAbsolute, relative, sep } from "node:path";
import { pathToFileURL } from "node:url";
import type { Provider } from "toolgate";
import manifest from "toolgate/package.json" with { type: "json" };
import type { LocatedDiagnostic } from "./diagnostics.ts";
import { formatPath } from "./format.ts";

const SCHEMA_URI =
  "https://docs.oasis-open.org/sarif/sarif/v2.1.0/errata01/os/schemas/sarif-schema-2.1.0.json";

type Finding = LocatedDiagnostic & { provider: Provider };

/** A finding that several providers share is one result. */
export function createSarifLog(findings: Finding[]): object {
  const groups = Map.groupBy(findings, ({ source, path, code, message }) =>
    JSON.stringify([source.label, path, code, message]),
  );
  const rules = Array.from(new Set(findings.map(({ code }) => code)), (id) => ({ id }));
  return {
    $schema: SCHEMA_URI,
    version: "2.1.0",
    runs: [
      {
        tool: { driver: { name: "toolgate", version: manifest.version, rules } },
        columnKind: "utf16CodeUnits",
        results: Array.from(groups.values(), createResult),
      },
    ],
  };
}

function createResult(group: Finding[]): object {
  const { source, tool, code, severity, message, pathInSchema, line = 1, column = 1 } = group[0] as Finding;
  const providers = group.map(({ provider }) => provider);
  const name = formatPath([tool.label, ...pathInSchema]);
  const physicalLocation = source.filePath && {
    artifactLocation: { uri: getArtifactUri(source.filePath) },
    region: { startLine: line, startColumn: column },
  };
  return {
    ruleId: code,
    level: severity,
    // Brackets would start a link, and braces a placeholder.
    message: {
      text: `${name}: ${message} (${providers.join(", ")})`
        .replace(/[[\]]/g, "\\$&")
        .replace(/[{}]/g, "$&$&"),
    },
    locations: [{ physicalLocation, logicalLocations: [{ name: tool.label, fullyQualifiedName: name }] }],
    properties: { providers },
  };
}

/** Code scanning resolves a relative URI against the root of the repository. */
function getArtifactUri(filePath: string): string {
  const relativePath = relative(".", filePath);
  const segments = relativePath.split(sep);
  const isOutside = segments[0] === ".." || isAbsolute(relativePath);
  return isOutside ? pathToFileURL(filePath).href : segments.map(encodeURIComponent).join("/");
}
