import { setModuleLoader } from "../bindings/instance.ts";
import { wrapCspError } from "./csp.ts";

/**
 * Compiles `toolgate/toolgate.wasm` as it downloads. Await this once, before any other call.
 * The server must send the file as `application/wasm`.
 *
 * ```ts
 * import { defineTool, loadWasm } from "toolgate/slim";
 * import url from "toolgate/toolgate.wasm?url"; // Vite
 *
 * await loadWasm(url);
 * ```
 */
export async function loadWasm(source: string | URL | Response | PromiseLike<Response>): Promise<void> {
  const response = typeof source === "string" || source instanceof URL ? fetch(source) : source;
  try {
    const compiledModule = await WebAssembly.compileStreaming(response);
    setModuleLoader(() => compiledModule);
  } catch (error) {
    throw wrapCspError(error);
  }
}
