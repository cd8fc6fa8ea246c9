import { defineTool, toolkit } from "toolgate";
import type { Section } from "../section.ts";
import { measureTasks } from "../timing.ts";

const MAX_BYTES = 4 * 1024 * 1024 - 1024;

const SCHEMA = {
  type: "object",
  properties: { text: { type: "string" }, items: { type: "array", items: { type: "integer" } } },
  additionalProperties: { type: "integer" },
} as const;

const MINIMAX = "]<]minimax[>[";

/** The start of each message, the text that is repeated to fill it, its end, and the expected result. */
const WORKLOADS: Record<string, [start: string, filler: string, end: string, expected: string]> = {
  "one long value": ["<function=save><parameter=text>", "<p>a &amp; b</p> ", "</parameter></function>", "ok"],
  "many parameters": ['<invoke name="save">', '<parameter name="a">1</parameter>', "</invoke>", "ok"],
  "many nested elements": [
    `${MINIMAX}<invoke name="save">${MINIMAX}<items>`,
    `${MINIMAX}<item>1${MINIMAX}</item>`,
    `${MINIMAX}</items>${MINIMAX}</invoke>`,
    "ok",
  ],
  "Gemma string": ['<|tool_call>call:save{text:<|"|>', "<| ", '<|"|>}<tool_call|>', "ok"],
  "Python arguments": ["[save(", "a_long_parameter_name = 1, ", ")]", "ok"],
  "partial end tags in a value": ["<function=save><parameter=text>", "<", "", "truncated"],
  "unclosed calls": ["", "<tool_call>", "", "limit"],
  "whitespace after a tag": ["<tool_call>", " ", "", "truncated"],
  prose: ["", "The parcel ships on Monday. ", "", "text"],
  "angle brackets": ["", "<", "", "text"],
  "partial tags": ["", "<|tool", "", "text"],
  "reasoning blocks": ["", "<think></think>", "", "text"],
};

export default {
  title: "Calls written as text",
  unit: "ms",

  measure() {
    const kit = toolkit([defineTool({ name: "save", schema: SCHEMA })], {
      provider: "openai-compatible",
      textCalls: true,
    });
    return Object.entries(WORKLOADS).map(([name, [start, filler, end, expected]]) => {
      const createTask = (size: number) => {
        const content = start + filler.repeat(size / filler.length) + end;
        const response = { choices: [{ message: { role: "assistant", content }, finish_reason: "stop" }] };
        const [call] = kit.read(response).calls;
        const actual = call ? (call.ok ? "ok" : call.reason) : "text";
        if (actual !== expected) throw new Error(`${name}: expected "${expected}", got "${actual}"`);
        return () => kit.read(response);
      };
      const timings = measureTasks({ "1 MiB": createTask(MAX_BYTES / 4), "4 MiB": createTask(MAX_BYTES) });
      const milliseconds = Object.entries(timings).map(([size, microseconds]) => [size, microseconds / 1000]);
      return { name, measurements: Object.fromEntries(milliseconds) };
    });
  },

  getTargets(rows) {
    const timings = rows.map(({ measurements }) => Object.values(measurements) as [number, number]);
    return [
      { name: "slowest 4 MiB message, ms", value: Math.max(...timings.map(([, large]) => large)), max: 1000 },
      {
        name: "worst ratio of 4 MiB to 1 MiB",
        value: Math.max(...timings.map(([small, large]) => large / small)),
        max: 6,
      },
    ];
  },
} satisfies Section;
