import { defineTool, loadWasm, toolkit } from "toolgate/slim";
import url from "toolgate/toolgate.wasm?url";
import { createScenario } from "./scenario.js";

await loadWasm(url);

console.log(JSON.stringify(createScenario({ defineTool, toolkit })()));
