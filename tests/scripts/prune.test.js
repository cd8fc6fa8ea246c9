import assert from "node:assert/strict";
import { test } from "node:test";
import { pruneUncalledFunctions } from "../../scripts/build/prune.js";

const NOT_VALIDATOR = "jsonschema[1f]::keywords::not::NotValidator";
const VALIDATE = "jsonschema[1f]::validator::Validate";
const VALIDATE_OWN_VALUES = `${VALIDATE}<toolgate[2e]::AnyName>`;

/** One function name for each pattern. */
const UNCALLED_NAMES = [
  `<${NOT_VALIDATOR} as ${VALIDATE}>::evaluate`,
  `<${NOT_VALIDATOR} as ${VALIDATE_OWN_VALUES}>::validate`,
  `<${NOT_VALIDATOR} as ${VALIDATE}>::is_valid`,
  "jsonschema[1f]::keywords::content::compile_media_type::<toolgate[2e]::AnyName>",
  "jsonschema[1f]::keywords::one_of::compile::<jsonschema_value[3d]::serde_json::SerdeJson>",
  "<regex_syntax[4c]::hir::Hir as core[5b]::fmt::Debug>::fmt",
  "core[5b]::panicking::panic_fmt",
];

/** Returns a module with one function of 60 `nop`s for each name, exported under its index. */
function createModule(names) {
  // Two-byte LEB128.
  const withLength = (bytes) => [128 | (bytes.length & 127), bytes.length >> 7, ...bytes];
  const encodeText = (text) => withLength(Buffer.from(text));
  const encodeEach = (encode) => withLength([names.length, ...names.flatMap(encode)]);
  const nameSubsection = [1, ...encodeEach((name, index) => [index, ...encodeText(name)])];
  const sections = [
    [1, ...withLength([1, 0x60, 0, 0])],
    [3, ...encodeEach(() => 0)],
    [7, ...encodeEach((_, index) => [...encodeText(`${index}`), 0, index])],
    [10, ...encodeEach(() => withLength([0, ...Array(60).fill(0x01), 0x0b]))],
    [0, ...withLength([...encodeText("name"), ...nameSubsection])],
  ];
  return Buffer.of(...Buffer.from("\0asm\x01\0\0\0"), ...sections.flat());
}

test("uncalled functions trap, and other functions still run", () => {
  const calledNames = [
    `<${NOT_VALIDATOR} as ${VALIDATE_OWN_VALUES}>::is_valid`,
    "jsonschema[1f]::keywords::one_of::compile::<toolgate[2e]::AnyName>",
    "jsonschema[1f]::keywords::any_of::compile::<jsonschema_value[3d]::serde_json::SerdeJson>",
  ];
  const pruned = pruneUncalledFunctions(createModule([...UNCALLED_NAMES, ...calledNames]));
  const { exports } = new WebAssembly.Instance(new WebAssembly.Module(pruned));
  for (const index of UNCALLED_NAMES.keys()) assert.throws(exports[index], WebAssembly.RuntimeError);
  for (const index of calledNames.keys()) assert.doesNotThrow(exports[UNCALLED_NAMES.length + index]);
});

test("pruning fails if a pattern matches no function", () => {
  const wasm = createModule(UNCALLED_NAMES.slice(1));
  assert.throws(() => pruneUncalledFunctions(wasm), /no wasm function matches .*collect_errors/);
});

test("pruning fails if it would empty a method of an unreviewed type", () => {
  const wasm = createModule([...UNCALLED_NAMES, `<jsonschema[1f]::Added<u8> as ${VALIDATE}>::evaluate`]);
  assert.throws(() => pruneUncalledFunctions(wasm), /unreviewed types would be emptied: jsonschema::Added\./);
});
