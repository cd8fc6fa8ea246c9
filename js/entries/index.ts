import "../loaders/register.ts";

export * from "./shared/api.ts";
