// Empties the functions that are linked but never called, which saves about 13% after brotli. Neither LLVM nor
// wasm-opt can prove that a trait method, or the code for a keyword, is unused. If an emptied function is
// called, the wasm traps and the tool call is refused.

import { readFileSync } from "node:fs";
import { join } from "node:path";
import { mapFunctionBodies } from "./wasm-binary.js";

/** clippy.toml forbids the `Validator` methods that would call the first two groups. */
const UNCALLED_METHOD_PATTERNS = [
  // The crate never requests a list of errors, or annotations.
  /::validator::Validate(<.*>)?>::(collect_errors|evaluate|evaluate_units|evaluate_with_location)$/,
  // The instantiation for the crate's own value type is used only through `is_valid`.
  /::validator::Validate<toolgate\b.*>>::validate$/,
  // The instantiation for serde_json only checks one fixed `$ref` against a meta-schema: see
  // src/schema/validator.rs.
  /^<\S+::keywords::(?!properties::|type_::|format::UriReference).*::validator::Validate>::(is_valid|validate)$/,
];

const UNCALLED_FUNCTION_PATTERNS = [
  // src/schema/emit.rs writes draft 2020-12, and keeps no `content*` annotation for the validator.
  /^jsonschema::(keywords::(additional_items|content|legacy)|content_encoding|content_media_type)::/,
  // The draft 6 meta-schema has none of these keywords.
  /^jsonschema::keywords::(const_|contains|dependencies|if_|multiple_of|one_of|pattern|pattern_properties|prefix_items|unevaluated_\w+)::compile\w*::<\S+::SerdeJson>$/,
  // Only panic messages format the regex engines' types.
  /^<(aho_corasick|memchr|regex_automata|regex_syntax)::.* as core::fmt::Debug>::fmt$/,
  // A panic is called, but traps either way, and its message is never printed.
  /^core::(panicking::|(option|result)::\w+_failed$)/,
];

/** LLVM merges identical functions under one name, so a trivial body may be shared with called functions. */
const MAX_TRIVIAL_BODY_BYTES = 48;

/** No locals, `unreachable`, `end`. */
const EMPTY_BODY = Buffer.of(0x00, 0x00, 0x0b);

/**
 * The implementors of `Validate` in the pinned version of `jsonschema`. Which of their methods are linked
 * depends on the compiler, so the emptied methods must belong to these types but need not cover them all.
 */
const REVIEWED_TYPES = new Set(
  readFileSync(join(import.meta.dirname, "prunable-types.txt"), "utf8")
    .trim()
    .split("\n"),
);

/**
 * Throws if a pattern matches no function, or matches a method of a type that has not been reviewed.
 * @param {Buffer<ArrayBuffer>} wasm A module with a name section, demangled from Rust's v0 symbols.
 */
export function pruneUncalledFunctions(wasm) {
  const patterns = [...UNCALLED_METHOD_PATTERNS, ...UNCALLED_FUNCTION_PATTERNS];
  const unmatchedPatterns = new Set(patterns);
  /** @type {Set<string>} */
  const emptiedTypes = new Set();

  const pruned = mapFunctionBodies(wasm, (name, body) => {
    const pattern = patterns.find((pattern) => pattern.test(name));
    if (!pattern || body.length <= MAX_TRIVIAL_BODY_BYTES) return body;
    unmatchedPatterns.delete(pattern);
    if (UNCALLED_METHOD_PATTERNS.includes(pattern)) emptiedTypes.add(getSelfType(name));
    return EMPTY_BODY;
  });

  if (unmatchedPatterns.size > 0) {
    throw new Error(`no wasm function matches ${[...unmatchedPatterns].join(" or ")}`);
  }
  const unreviewedTypes = emptiedTypes.difference(REVIEWED_TYPES);
  if (unreviewedTypes.size > 0) {
    throw new Error(
      `methods of unreviewed types would be emptied: ${[...unreviewedTypes].join(", ")}. ` +
        "Check that they are never called, then add the types to scripts/build/prunable-types.txt",
    );
  }
  return pruned;
}

/**
 * Returns `jsonschema::a::B` for `<jsonschema::a::B<T> as Trait>::method`.
 * @param {string} functionName
 */
function getSelfType(functionName) {
  return functionName.match(/^<([\w:]+)/)?.[1] ?? functionName;
}
