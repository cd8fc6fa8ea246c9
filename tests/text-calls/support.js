// Renders calls as each model family's chat template does, and reads them through a toolkit.

import { defineTool, toolkit } from "toolgate";
import { createChatCompletion } from "../support/provider-formats.js";

const toText = (value) => (typeof value === "string" ? value : JSON.stringify(value));
const renderEach = (items, render, separator = "") => items.map(render).join(separator);
const renderMembers = (object, render, separator = "") =>
  renderEach(Object.entries(object), ([key, value]) => render(key, value), separator);

function renderPython(value) {
  if (value === null) return "None";
  if (typeof value === "boolean") return value ? "True" : "False";
  if (typeof value !== "object") return JSON.stringify(value);
  if (Array.isArray(value)) return `[${renderEach(value, renderPython, ", ")}]`;
  return `{${renderMembers(value, (key, member) => `'${key}': ${renderPython(member)}`, ", ")}}`;
}

function renderGemma(value, quote) {
  if (typeof value === "string") return quote + value + quote;
  if (typeof value !== "object" || value === null) return String(value);
  if (Array.isArray(value)) return `[${renderEach(value, (item) => renderGemma(item, quote), ",")}]`;
  return `{${renderMembers(value, (key, member) => `${key}:${renderGemma(member, quote)}`, ",")}}`;
}

const MINIMAX_TOKEN = "]<]minimax[>[";

function renderElement(key, value) {
  let content = String(value);
  if (Array.isArray(value)) content = renderEach(value, (item) => renderElement("item", item));
  else if (typeof value === "object") content = renderMembers(value, renderElement);
  return `${MINIMAX_TOKEN}<${key}>${content}${MINIMAX_TOKEN}</${key}>`;
}

function renderQwenFunction({ name, value }) {
  const renderParameter = (key, member) =>
    `<parameter=${key}>\n${typeof member === "boolean" ? renderPython(member) : toText(member)}\n</parameter>\n`;
  return `<function=${name}>\n${renderMembers(value, renderParameter)}</function>`;
}

const renderEnvelope = ({ name, value }, key = "arguments") => JSON.stringify({ name, [key]: value });

/** Returns a renderer for a list of `{ name, value }`. */
const defineFormat =
  (renderCall, { start = "", separator = "", end = "" } = {}) =>
  (calls) =>
    start + renderEach(calls, renderCall, separator) + end;

function defineDsmlFormat(prefix, sectionName) {
  const renderParameter = (key, value) =>
    `<${prefix}parameter name="${key}" string="${typeof value === "string"}">${toText(value)}</${prefix}parameter>\n`;
  return defineFormat(
    ({ name, value }) =>
      `<${prefix}invoke name="${name}">\n${renderMembers(value, renderParameter)}</${prefix}invoke>\n`,
    { start: `<${prefix}${sectionName}>\n`, end: `</${prefix}${sectionName}>` },
  );
}

function renderKimiArgument(key, value) {
  const type = Array.isArray(value) ? "array" : typeof value;
  return `<|open|>argument key="${key}" type="${type}"<|sep|>${toText(value)}<|close|>argument<|sep|>`;
}

const DEEPSEEK_SECTION = { start: "<｜tool▁calls▁begin｜>", end: "<｜tool▁calls▁end｜>" };

export const renderers = {
  Hermes: defineFormat((call) => `<tool_call>\n${renderEnvelope(call)}\n</tool_call>`, { separator: "\n" }),
  "Qwen3-Coder": defineFormat((call) => `<tool_call>\n${renderQwenFunction(call)}\n</tool_call>`, {
    separator: "\n",
  }),
  "Seed-OSS": defineFormat(({ name, value }) => {
    const parameters = renderMembers(
      value,
      (key, member) => `<parameter=${key}>${toText(member)}</parameter>\n`,
    );
    return `<seed:tool_call>\n<function=${name}>\n${parameters}</function>\n</seed:tool_call>`;
  }),
  GLM: defineFormat(({ name, value }) => {
    const renderParameter = (key, member) =>
      `<arg_key>${key}</arg_key><arg_value>${toText(member)}</arg_value>`;
    return `<tool_call>${name}${renderMembers(value, renderParameter)}</tool_call>`;
  }),
  "MiniMax M2": defineFormat(
    ({ name, value }) => {
      const renderParameter = (key, member) => `<parameter name="${key}">${toText(member)}</parameter>\n`;
      return `<invoke name="${name}">\n${renderMembers(value, renderParameter)}</invoke>\n`;
    },
    { start: "<minimax:tool_call>\n", end: "</minimax:tool_call>" },
  ),
  "MiniMax M3": defineFormat(
    ({ name, value }) =>
      `${MINIMAX_TOKEN}<invoke name="${name}">${renderMembers(value, renderElement)}${MINIMAX_TOKEN}</invoke>\n`,
    { start: `${MINIMAX_TOKEN}<tool_call>\n`, end: `${MINIMAX_TOKEN}</tool_call>` },
  ),
  "DeepSeek V3": defineFormat(
    ({ name, value }) =>
      `<｜tool▁call▁begin｜>function<｜tool▁sep｜>${name}\n\`\`\`json\n${toText(value)}\n\`\`\`<｜tool▁call▁end｜>`,
    { ...DEEPSEEK_SECTION, separator: "\n" },
  ),
  "DeepSeek V3.1": defineFormat(
    ({ name, value }) => `<｜tool▁call▁begin｜>${name}<｜tool▁sep｜>${toText(value)}<｜tool▁call▁end｜>`,
    DEEPSEEK_SECTION,
  ),
  "DeepSeek V4": defineDsmlFormat("｜DSML｜", "tool_calls"),
  "DeepSeek V4.1": defineDsmlFormat("｜DSML｜ ", "calls"),
  "Kimi K2": defineFormat(
    ({ name, value }, index) =>
      `<|tool_call_begin|>functions.${name}:${index}<|tool_call_argument_begin|>${toText(value)}<|tool_call_end|>`,
    { start: "<|tool_calls_section_begin|>", end: "<|tool_calls_section_end|>" },
  ),
  "Kimi K3": defineFormat(
    ({ name, value }, index) =>
      `<|open|>call tool="${name}" index="${index + 1}"<|sep|>${renderMembers(value, renderKimiArgument)}<|close|>call<|sep|>`,
    { start: "<|close|>response<|sep|><|open|>tools<|sep|>", end: "<|close|>tools<|sep|>" },
  ),
  Harmony: defineFormat(
    ({ name, value }) =>
      `<|start|>assistant<|channel|>commentary to=functions.${name} <|constrain|>json<|message|>${toText(value)}<|call|>`,
  ),
  "Harmony, recipient first": defineFormat(
    ({ name, value }) =>
      `<|start|>assistant to=functions.${name}<|channel|>commentary json<|message|>${toText(value)}<|call|>`,
  ),
  "Llama JSON": defineFormat((call) => renderEnvelope(call, "parameters"), {
    start: "<|python_tag|>",
    separator: "; ",
    end: "<|eom_id|>",
  }),
  "Llama function tag": defineFormat(({ name, value }) => `<function=${name}>${toText(value)}</function>`),
  "Llama pythonic": defineFormat(
    ({ name, value }) =>
      `${name}(${renderMembers(value, (key, member) => `${key}=${renderPython(member)}`, ", ")})`,
    { start: "<|python_start|>[", separator: ", ", end: "]<|python_end|>" },
  ),
  "Gemma 4": defineFormat(
    ({ name, value }) => `<|tool_call>call:${name}${renderGemma(value, '<|"|>')}<tool_call|>`,
  ),
  FunctionGemma: defineFormat(
    ({ name, value }) =>
      `<start_function_call>call:${name}${renderGemma(value, "<escape>")}<end_function_call>`,
  ),
  Mistral: defineFormat(({ name, value }) => `[TOOL_CALLS]${name}[CALL_ID]a1b2c3d4e[ARGS]${toText(value)}`),
  "Mistral Nemo": defineFormat((call) => renderEnvelope(call), {
    start: "[TOOL_CALLS][",
    separator: ", ",
    end: "]",
  }),
};

/** Creates a toolkit with `textCalls` from an object that maps each tool's name to its schema. */
export function createToolkit(
  schemas,
  { provider = "openai", strict = false, textCalls = true, ...toolOptions } = {},
) {
  const tools = Object.entries(schemas).map(([name, schema]) => defineTool({ name, schema, ...toolOptions }));
  return toolkit(tools, { provider, strict, textCalls });
}

export const readText = (kit, text) => kit.read(createChatCompletion([], { text, finish: "stop" }));

/** Returns `{ name, value }` for each accepted call, and the reason for each rejected one. */
export const readResults = (kit, text) =>
  readText(kit, text).calls.map((call) => (call.ok ? { name: call.name, value: call.value } : call.reason));
