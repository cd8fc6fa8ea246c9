import "../loaders/register.ts";

export * from "../relay/index.ts";
