import { defineTool, toolkit } from "./node_modules/toolgate/dist/standalone.js";
import { createScenario } from "./scenario.js";

console.log(JSON.stringify(createScenario({ defineTool, toolkit })()));
