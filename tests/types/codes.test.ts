import type { Finding, Issue, Repair, SchemaChange } from "toolgate";
import { expectType } from "./expect.ts";

// Each assertion fails if `code` is `string` or `any` instead of a union of codes.
expectType<Extract<Issue["code"], "threw" | "minimum" | "unknown">>().is<"threw" | "minimum">();
expectType<Extract<Repair["code"], "fence" | "unknown">>().is<"fence">();
expectType<Extract<SchemaChange["code"], "closed" | "unknown">>().is<"closed">();
expectType<Extract<Finding["code"], "no-items" | "unknown">>().is<"no-items">();
