import "../loaders/register.ts";

export * from "../input/index.ts";
