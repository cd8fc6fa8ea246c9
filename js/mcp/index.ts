export type { McpClient, McpContent, McpResult } from "./client.ts";
export { type McpTool, type McpToolsOptions, mcpTools } from "./tools.ts";
export { jsonSchemaValidator, type ValidationResult } from "./validator.ts";
