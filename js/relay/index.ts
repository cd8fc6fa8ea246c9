export type {
  AnthropicClient,
  ChatClient,
  ChatRequest,
  Message,
  ResponsesClient,
} from "../protocols/client-types.ts";
export type { ChatProvider } from "../types/provider.ts";
export type { Case, CompareOptions, Comparison } from "./compare.ts";
export type * from "./events.ts";
export type {
  BatchOptions,
  BreakerOptions,
  CacheStore,
  ExtractOptions,
  JsonMode,
  Model,
  Priority,
  RelayOptions,
  RelayProvider,
  RunOptions,
  Settings,
} from "./options.ts";
export { type Relay, relay } from "./relay.ts";
export type * from "./results.ts";
