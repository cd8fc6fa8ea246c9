const toolgate = require("toolgate");
const { createScenario } = require("./scenario.js");

console.log(JSON.stringify(createScenario(toolgate)()));
