import "./dialects.js";
import "./execution.js";
import "./server-errors.js";
import "./protocols.js";

export { scenarios } from "./support.js";
