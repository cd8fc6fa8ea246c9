import "../loaders/register.ts";

export * from "../mcp/index.ts";
