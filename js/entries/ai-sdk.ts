import "../loaders/register.ts";

export * from "../ai-sdk/index.ts";
