import * as toolgate from "toolgate";
import { createScenario } from "./scenario.js";

console.log(JSON.stringify(createScenario(toolgate)()));
