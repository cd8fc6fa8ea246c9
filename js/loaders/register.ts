// The package's only side effect. Except on Workers, nothing is compiled until first use.

import { loadModule, shouldWarmUp } from "#wasm";
import { setModuleLoader } from "../bindings/instance.ts";
import { warmUpWasm } from "./warm-up.ts";

setModuleLoader(loadModule);
if (shouldWarmUp) warmUpWasm();
