// The subset of the WebAssembly binary format that is needed to replace function bodies by name.

const HEADER_BYTES = 8;
const CUSTOM_SECTION_ID = 0;
const CODE_SECTION_ID = 10;
const FUNCTION_NAMES_SUBSECTION_ID = 1;

/**
 * Returns the module with each function body replaced by the result of `mapBody`, and no custom sections.
 * @param {Buffer<ArrayBuffer>} wasm
 * @param {(name: string, body: Buffer) => Buffer} mapBody
 */
export function mapFunctionBodies(wasm, mapBody) {
  const module = new WebAssembly.Module(wasm);
  const importCount = WebAssembly.Module.imports(module).filter(({ kind }) => kind === "function").length;
  const names = readFunctionNames(module);
  const sections = readSections(wasm.subarray(HEADER_BYTES)).filter(({ id }) => id !== CUSTOM_SECTION_ID);
  const codeSection = sections.find(({ id }) => id === CODE_SECTION_ID);
  if (!codeSection) throw new Error("the wasm module has no code section");

  const reader = new BinaryReader(codeSection.content);
  const bodies = Array.from({ length: reader.readUnsigned() }, (_, index) =>
    mapBody(names[importCount + index] ?? "", reader.readByteVector()),
  );
  codeSection.content = Buffer.concat([encodeUnsigned(bodies.length), ...bodies.map(encodeByteVector)]);

  return Buffer.concat([
    wasm.subarray(0, HEADER_BYTES),
    ...sections.flatMap(({ id, content }) => [encodeUnsigned(id), encodeByteVector(content)]),
  ]);
}

/**
 * Returns the entries of the name section by function index, without the hashes of crates, such as `[1f]`.
 * @param {WebAssembly.Module} module
 */
function readFunctionNames(module) {
  const [nameSection = new ArrayBuffer()] = WebAssembly.Module.customSections(module, "name");
  const subsection = readSections(Buffer.from(nameSection)).find(
    ({ id }) => id === FUNCTION_NAMES_SUBSECTION_ID,
  );
  if (!subsection) throw new Error("the wasm module has no function names");

  const reader = new BinaryReader(subsection.content);
  /** @type {string[]} */
  const names = [];
  for (let remaining = reader.readUnsigned(); remaining > 0; remaining--) {
    const index = reader.readUnsigned();
    names[index] = String(reader.readByteVector()).replace(/\b\[[0-9a-f]+\]/g, "");
  }
  return names;
}

/** @param {Buffer} bytes */
function readSections(bytes) {
  const sections = [];
  for (const reader = new BinaryReader(bytes); !reader.isAtEnd; ) {
    sections.push({ id: reader.readUnsigned(), content: reader.readByteVector() });
  }
  return sections;
}

/** Reads unsigned LEB128 integers and length-prefixed byte vectors. */
class BinaryReader {
  #bytes;
  #offset = 0;

  /** @param {Buffer} bytes */
  constructor(bytes) {
    this.#bytes = bytes;
  }

  get isAtEnd() {
    return this.#offset === this.#bytes.length;
  }

  /** @returns {number} */
  readUnsigned() {
    const byte = this.#bytes.readUInt8(this.#offset++);
    return byte < 128 ? byte : byte - 128 + 128 * this.readUnsigned();
  }

  readByteVector() {
    const length = this.readUnsigned();
    this.#offset += length;
    return this.#bytes.subarray(this.#offset - length, this.#offset);
  }
}

/**
 * @param {number} value
 * @returns {Buffer}
 */
function encodeUnsigned(value) {
  return value < 128 ? Buffer.of(value) : Buffer.of(128 | value, ...encodeUnsigned(value >>> 7));
}

/** @param {Buffer} bytes */
function encodeByteVector(bytes) {
  return Buffer.concat([encodeUnsigned(bytes.length), bytes]);
}
