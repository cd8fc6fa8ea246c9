export { loadWasm } from "../loaders/streaming.ts";
export * from "./shared/api.ts";
