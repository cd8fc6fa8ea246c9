export * from "../input/index.ts";
