// The content of a tool result, reduced to what a protocol can carry.

import { getModelMessage } from "../bindings/model-text.ts";
import type { ContentBlock, MediaBlock, ToolResult } from "./types.ts";

type Content = ToolResult["content"];

/** The media types that OpenAI, Anthropic and Bedrock all accept in a tool result. */
export const COMMON_MEDIA_TYPES: readonly string[] = [
  "image/png",
  "image/jpeg",
  "image/gif",
  "image/webp",
  "application/pdf",
];

/** Returns `content` as text that is never blank, which Bedrock and Anthropic reject. Media is only named. */
export function toResultText(content: Content): string {
  const text = typeof content === "string" ? content : content.map(describeBlock).join("\n");
  return text.trim() === "" ? getModelMessage("no-output") : text;
}

/** Returns text, unless `content` has media of a type in `mediaTypes`. Other media is only named. */
export function toResultContent(content: Content, mediaTypes: readonly string[]): string | ContentBlock[] {
  const isSupported = (block: ContentBlock) => block.type !== "text" && mediaTypes.includes(block.mimeType);
  if (typeof content === "string" || !content.some(isSupported)) return toResultText(content);
  return content
    .map((block): ContentBlock => (isSupported(block) ? block : { type: "text", text: describeBlock(block) }))
    .filter((block) => block.type !== "text" || block.text.trim() !== "");
}

export function describeBlock(block: ContentBlock): string {
  return block.type === "text" ? block.text : `[${nameMedia(block)} is not shown]`;
}

function nameMedia({ type, mimeType, name }: MediaBlock): string {
  return `${type}${name ? ` ${JSON.stringify(name)}` : ""} (${mimeType})`;
}
