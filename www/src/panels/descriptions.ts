// User-facing descriptions of the library's reason and repair codes.

import type { Reason, RepairCode, Result } from "toolgate/slim";
import type { Diagnostic } from "../widgets.ts";

export const REASON_DESCRIPTIONS: Record<Reason, string> = {
  invalid: "The JSON was parsed, but does not match the schema.",
  syntax: "The text is not JSON, and no repair is safe.",
  truncated: "The output is incomplete, and completing it would be a guess.",
  ambiguous: "The text has more than one interpretation.",
  limit: "The text exceeds a limit on size or depth.",
  refused: "The provider withheld the output, or the call is not in an executable form.",
  "unknown-tool": "There is no tool of that name.",
};

const REPAIR_DESCRIPTIONS: Record<RepairCode, string> = {
  "from-text": "The call was written as plain text.",
  "empty-text": "Empty text was read as {}.",
  "think-block": "The model’s reasoning was ignored.",
  fence: "The JSON was extracted from a code fence.",
  tags: "The JSON was extracted from tags.",
  prose: "The text around the JSON was ignored.",
  "repeated-object": "The same object came twice, and one was kept.",
  "extra-brace": "An extra brace was removed.",
  "extra-comma": "An extra comma was removed.",
  "double-encoded": "The JSON was inside a string.",
  envelope: "The arguments were extracted from an envelope.",
  whitespace: "Unusual spaces were skipped.",
  comment: "Comments were dropped.",
  punctuation: "Look-alike punctuation was read as JSON’s.",
  "trailing-comma": "A trailing comma was dropped.",
  "missing-comma": "A missing comma was inserted.",
  "missing-colon": "A missing colon was inserted.",
  tuple: "A tuple was read as an array.",
  quotes: "Other quotes were read as double quotes.",
  "unquoted-key": "Bare keys were quoted.",
  "numeric-key": "A numeric key was quoted.",
  "unquoted-value": "A bare word was read as a string.",
  literal: "Another language’s true, false or null was read as JSON’s.",
  "number-form": "A number was rewritten in JSON’s form.",
  "digit-separator": "Digit separators were removed from a number.",
  "control-character": "A raw control character in a string was escaped.",
  "invalid-escape": "An invalid escape sequence was corrected.",
  "inner-quotes": "Quotes inside a string were escaped.",
  "duplicate-key": "A key came twice with the same value.",
  "string-to-number": "A string was converted to a number.",
  "string-to-boolean": "A string was converted to a boolean.",
  "string-to-null": "A string was read as null.",
  "string-to-json": "A string was parsed as JSON.",
  "to-string": "The value was converted to a string.",
  "to-array": "A single value was wrapped in an array.",
  "item-wrapper": "An array was extracted from the object around it.",
  "enum-case": "Matched to the enum member that differs only in case.",
  "key-case": "The key was matched to the one property with the same words.",
  "null-dropped": "A null was read as an omitted property.",
  "key-stripped": "An unknown property was removed.",
};

/** Returns the issues or the repairs of `result`. */
export function getDiagnostics(result: Result<unknown>): Diagnostic[] {
  return result.ok
    ? result.repairs.map((repair) => ({
        ...repair,
        severity: "warning",
        message: REPAIR_DESCRIPTIONS[repair.code],
      }))
    : result.issues.map((issue) => ({ ...issue, severity: "error" }));
}
