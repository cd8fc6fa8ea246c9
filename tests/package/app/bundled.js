import { defineTool, toolkit } from "toolgate";
import { createScenario } from "./scenario.js";

console.log(JSON.stringify(createScenario({ defineTool, toolkit })()));
