import { defineTool, toolkit } from "toolgate";
import { createScenario } from "./scenario.js";

const runScenario = createScenario({ defineTool, toolkit });

export default { fetch: () => Response.json(runScenario()) };
