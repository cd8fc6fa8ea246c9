import "../loaders/register.ts";

export * from "../gateway/index.ts";
