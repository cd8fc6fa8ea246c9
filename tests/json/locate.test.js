// Locating the JSON value in the surrounding text.

import { parseJson } from "toolgate";
import { array, createTool, integer, object, string, testTable } from "../support/tables.js";

const parsePay = createTool(object({ amount: integer, memo: string })).parse;
const AMOUNT_ONE = { amount: 1 };
const AMOUNT_ONE_JSON = '{"amount": 1}';
const AMOUNT_TWO_JSON = '{"amount": 2}';
const TRUNCATED = "truncated/cut-off";
const OUTSIDE = "syntax/outside";
const TWO_VALUES = "ambiguous/two-values";
const OTHER_TOOL = "ambiguous/other-tool";

testTable("parse extracts JSON from a code fence", parsePay, [
  [`\`\`\`\n${AMOUNT_ONE_JSON}\n\`\`\``, AMOUNT_ONE, "fence"],
  [`\`\`\`json${AMOUNT_ONE_JSON}\`\`\``, AMOUNT_ONE, "fence"],
  [`\`${AMOUNT_ONE_JSON}\``, AMOUNT_ONE, "fence"],
  [`  \`\`\`jsonc\r\n  ${AMOUNT_ONE_JSON}\r\n  \`\`\`\r\n`, AMOUNT_ONE, "fence"],
  [`~~~~tool_code\n${AMOUNT_ONE_JSON}\n~~~~`, AMOUNT_ONE, "fence"],
  [`${AMOUNT_ONE_JSON}\n\`\`\``, AMOUNT_ONE, "fence"],
  [`\`\`\` json title="call"\n${AMOUNT_ONE_JSON}\n\`\`\``, AMOUNT_ONE, "fence", "prose"],
  [`\`\`\`sh\nls -l\n\`\`\`\n\`\`\`json\n${AMOUNT_ONE_JSON}\n\`\`\``, AMOUNT_ONE, "fence", "prose"],
  [`\`\`\`sh\necho \${HOME}\n\`\`\`\n${AMOUNT_ONE_JSON}`, AMOUNT_ONE, "fence", "prose"],
  ['```json\n{"memo": "a\n```\nb"}\n```', { memo: "a\n```\nb" }, "fence", "control-character"],
  ['{"memo": "```json\\n{\\"amount\\": 2}\\n```"}', { memo: `\`\`\`json\n${AMOUNT_TWO_JSON}\n\`\`\`` }],
  ['```json\n{"amount": 12\n```', TRUNCATED],
  ['```json\n{"memo": "rent\n```', TRUNCATED],
  ["```json\n", TRUNCATED],
  ["Here it is:\n```json", TRUNCATED],
]);

testTable("parse extracts JSON from surrounding prose", parsePay, [
  [`I'll pay it: ${AMOUNT_ONE_JSON} Let me know if that's all.`, AMOUNT_ONE, "prose"],
  [`"Rent" is due, so: ${AMOUNT_ONE_JSON}.`, AMOUNT_ONE, "prose"],
  [`'Tis done. ${AMOUNT_ONE_JSON}`, AMOUNT_ONE, "prose"],
  [`1. Pay\n2. Wait\n${AMOUNT_ONE_JSON}`, AMOUNT_ONE, "prose"],
  [`True, that is due. ${AMOUNT_ONE_JSON}`, AMOUNT_ONE, "prose"],
  [`See [the docs](https://example.org) and [1, 2]. ${AMOUNT_ONE_JSON}`, AMOUNT_ONE, "prose"],
  [`[INFO] sending ${AMOUNT_ONE_JSON}`, AMOUNT_ONE, "prose"],
  [`- [x] checked\n- [ ] paid\n${AMOUNT_ONE_JSON}`, AMOUNT_ONE, "prose"],
  [`Dear {{name}}, of {a, b} and {0}: ${AMOUNT_ONE_JSON} For {first name}`, AMOUNT_ONE, "prose"],
  [`The range [0, 1) and a < b :-] ${AMOUNT_ONE_JSON}`, AMOUNT_ONE, "prose"],
  [`结果如下：${AMOUNT_ONE_JSON}。`, AMOUNT_ONE, "prose"],
  [`const args = ${AMOUNT_ONE_JSON};`, AMOUNT_ONE, "prose"],
  [`**Arguments:**\n> ${AMOUNT_ONE_JSON}`, AMOUNT_ONE, "prose"],
  [`${AMOUNT_ONE_JSON}, as you asked.`, AMOUNT_ONE, "prose"],
  [`${AMOUNT_ONE_JSON} // the rent`, AMOUNT_ONE, "prose"],
  [`"${AMOUNT_ONE_JSON}"`, AMOUNT_ONE, "prose"],
  ["Arguments: {}", {}, "prose"],
  ["I cannot send {} because the amount is not known.", "syntax/no-json"],
  ["I won't call this with {}.", "syntax/no-json"],
  ["Use `{}` for that.", "syntax/no-json"],
  [`# Call\n${AMOUNT_ONE_JSON}`, AMOUNT_ONE, "prose"],
  ["Fill in {amount} first.", "syntax/no-json"],
  ["amount: 1\nmemo: rent", "syntax/no-json"],
  ["<html><body>502 Bad Gateway</body></html>", "syntax/no-json"],
]);

testTable("parse rejects input with argument fragments outside the JSON object", parsePay, [
  [`${AMOUNT_ONE_JSON}, "memo": "rent"}`, OUTSIDE],
  [`${AMOUNT_ONE_JSON} "memo": "rent"`, OUTSIDE],
  [`${AMOUNT_ONE_JSON}, memo: "rent"`, OUTSIDE],
  [`"dry_run": ${AMOUNT_ONE_JSON}`, OUTSIDE],
  [`"memo": "rent", "fee": ${AMOUNT_ONE_JSON}}`, OUTSIDE],
  [`{dry_run ${AMOUNT_ONE_JSON}}`, OUTSIDE],
  [`pay(${AMOUNT_ONE_JSON}, dry_run=True)`, OUTSIDE],
  [`pay(dry_run=True, fee=${AMOUNT_ONE_JSON})`, OUTSIDE],
  [
    `<function=pay><parameter=fee>${AMOUNT_ONE_JSON}</parameter><parameter=amount>9</parameter></function>`,
    OUTSIDE,
  ],
  [`<invoke name="pay"><parameter name="fee">${AMOUNT_ONE_JSON}</parameter></invoke>`, OUTSIDE],
  [`<tool_call>pay<arg_key>fee</arg_key><arg_value>${AMOUNT_ONE_JSON}</arg_value></tool_call>`, OUTSIDE],
  [`"dry_run" :\n${AMOUNT_ONE_JSON}`, OUTSIDE],
  [`${AMOUNT_ONE_JSON}, ...]`, OUTSIDE],
  [`${AMOUNT_ONE_JSON},`, TRUNCATED],
]);

testTable("parse ignores JSON inside think blocks", parsePay, [
  [`<think>${AMOUNT_TWO_JSON}? No.</think>${AMOUNT_ONE_JSON}`, AMOUNT_ONE, "think-block"],
  [`<THINKING>{"amount": </THINKING>\n${AMOUNT_ONE_JSON}`, AMOUNT_ONE, "think-block"],
  [`[THINK]${AMOUNT_TWO_JSON}[/THINK]${AMOUNT_ONE_JSON}`, AMOUNT_ONE, "think-block"],
  [`<|channel>thought\n${AMOUNT_TWO_JSON}<channel|>${AMOUNT_ONE_JSON}`, AMOUNT_ONE, "think-block"],
  [`<think>a</think>${AMOUNT_ONE_JSON}<think>${AMOUNT_TWO_JSON}</think>`, AMOUNT_ONE, "think-block"],
  [`Maybe ${AMOUNT_TWO_JSON} or {"amount": 3}.\n</think>\n${AMOUNT_ONE_JSON}`, AMOUNT_ONE, "think-block"],
  [`It starts {"amount": and so on</think>${AMOUNT_ONE_JSON}`, AMOUNT_ONE, "think-block"],
  ['{"memo": "<think>a</think>"}', { memo: "<think>a</think>" }],
  ['So: {"memo": "</think>"}', { memo: "</think>" }, "prose"],
  ['ééé {\\"a\\" ?}', "syntax/syntax"],
  [`<think>${AMOUNT_ONE_JSON}</think>`, "syntax/no-json"],
  [`${AMOUNT_ONE_JSON}</think>`, "syntax/no-json"],
  [`<think>${AMOUNT_ONE_JSON}`, TRUNCATED],
  [`<think>${AMOUNT_ONE_JSON}</thin`, TRUNCATED],
  [`${AMOUNT_ONE_JSON}<think>Wait, that is wrong`, TRUNCATED],
  [`<think>a</think>${AMOUNT_TWO_JSON}</think>${AMOUNT_ONE_JSON}`, TWO_VALUES],
]);

testTable("parse strips chat template markup, and rejects markup that names another tool", parsePay, [
  [`<function=pay>${AMOUNT_ONE_JSON}</function>`, AMOUNT_ONE, "tags"],
  [`<|python_tag|>${AMOUNT_ONE_JSON}<|eom_id|>`, AMOUNT_ONE, "tags"],
  [`<parameters>${AMOUNT_ONE_JSON}</parameters>`, AMOUNT_ONE, "tags"],
  [`${AMOUNT_ONE_JSON}</s>`, AMOUNT_ONE, "tags"],
  [`${AMOUNT_ONE_JSON}<｜end▁of▁sentence｜>`, AMOUNT_ONE, "tags"],
  [`[TOOL_CALLS]pay[ARGS]${AMOUNT_ONE_JSON}`, AMOUNT_ONE, "tags", "prose"],
  [`[TOOL_CALLS] [{"name": "pay", "arguments": ${AMOUNT_ONE_JSON}}]`, AMOUNT_ONE, "tags", "envelope"],
  [
    `<|tool_call_begin|>functions.pay:0<|tool_call_argument_begin|>${AMOUNT_ONE_JSON}`,
    AMOUNT_ONE,
    "tags",
    "prose",
  ],
  [
    `<｜tool▁call▁begin｜>function<｜tool▁sep｜>pay\n\`\`\`json\n${AMOUNT_ONE_JSON}\n\`\`\``,
    AMOUNT_ONE,
    "fence",
    "tags",
    "prose",
  ],
  [`Action: pay\nAction Input: ${AMOUNT_ONE_JSON}`, AMOUNT_ONE, "prose"],
  [`pay(${AMOUNT_ONE_JSON})`, AMOUNT_ONE, "prose"],
  [`<function=refund>${AMOUNT_ONE_JSON}</function>`, OTHER_TOOL],
  [`[TOOL_CALLS]refund[ARGS]${AMOUNT_ONE_JSON}`, OTHER_TOOL],
  [`<|channel|>commentary to=functions.refund<|message|>${AMOUNT_ONE_JSON}<|call|>`, OTHER_TOOL],
  [`<tool_call name="refund">${AMOUNT_ONE_JSON}</tool_call>`, OTHER_TOOL],
  [`Action: refund\nAction Input: ${AMOUNT_ONE_JSON}`, OTHER_TOOL],
  [`refund(\n${AMOUNT_ONE_JSON}\n)`, OTHER_TOOL],
  [`{}<function=refund>${AMOUNT_ONE_JSON}</function>`, OTHER_TOOL],
  [`<function=pay>{}</function><function=refund>${AMOUNT_ONE_JSON}</function>`, TWO_VALUES],
  [`<tool_call>{"name": "pay", "arguments": ${AMOUNT_ONE_JSON}</tool_call>`, TRUNCATED],
  ['{"amount": 12<|im_end|>', TRUNCATED],
  ['{"memo": "re <｜tool▁call▁begin｜>pay<｜tool▁sep｜>{"amount": 1}', "syntax/special-token"],
  ['{"memo": "re<tool_call>\n{"name": "pay"}', "syntax/special-token"],
]);

testTable("parse accepts repeated identical objects, and rejects different ones", parsePay, [
  [AMOUNT_ONE_JSON + AMOUNT_ONE_JSON, AMOUNT_ONE, "repeated-object"],
  [`${AMOUNT_ONE_JSON} that is {amount: 1.0}`, AMOUNT_ONE, "prose", "repeated-object", "unquoted-key"],
  [`{}{}${AMOUNT_ONE_JSON}{}`, AMOUNT_ONE, "repeated-object"],
  [`${AMOUNT_ONE_JSON},${AMOUNT_TWO_JSON}`, TWO_VALUES],
  [`# Or ${AMOUNT_TWO_JSON}\n${AMOUNT_ONE_JSON}`, TWO_VALUES],
  [`${AMOUNT_ONE_JSON}{"memo": "rent"}`, TWO_VALUES],
  [`${AMOUNT_ONE_JSON}{"amount": "1"}`, TWO_VALUES],
  [`${AMOUNT_ONE_JSON} or rather [${AMOUNT_TWO_JSON}]`, TWO_VALUES],
  [`${AMOUNT_ONE_JSON} I mean {'amount': 2}`, TWO_VALUES],
  [`${AMOUNT_ONE_JSON} I mean {\\"amount\\": 2}`, TWO_VALUES],
  [`${AMOUNT_ONE_JSON} I mean {"amount": 1,000}`, "syntax/syntax"],
  [`${AMOUNT_ONE_JSON} I mean {amount = 2}`, OUTSIDE],
  [`${AMOUNT_ONE_JSON} I mean {the amount: 2}`, OUTSIDE],
  [`${AMOUNT_ONE_JSON} I mean {:amount => 2}`, OUTSIDE],
  ['{\\"amount\\": 1} and {', TRUNCATED],
  ['{\\"amount\\": 1} See [2]', AMOUNT_ONE, "prose", "double-encoded"],
  [`${AMOUNT_ONE_JSON}{`, TRUNCATED],
  [`${AMOUNT_ONE_JSON} I mean {amou`, TRUNCATED],
  [`{"amount": 1${AMOUNT_TWO_JSON}`, "syntax/syntax"],
  [`[${AMOUNT_ONE_JSON}, ${AMOUNT_TWO_JSON}]`, "invalid/type"],
]);

testTable("parse removes redundant braces", parsePay, [
  [`${AMOUNT_ONE_JSON}}}\n`, AMOUNT_ONE, "extra-brace"],
  [`${AMOUNT_ONE_JSON}]`, AMOUNT_ONE, "extra-brace"],
  ['{ {"amount": 1} }', AMOUNT_ONE, "extra-brace"],
  ['{{"amount": 1}', TRUNCATED],
  [`{${AMOUNT_ONE_JSON}, ${AMOUNT_TWO_JSON}}`, "syntax/syntax"],
]);

testTable("parse decodes double-encoded JSON", parsePay, [
  [JSON.stringify(JSON.stringify(AMOUNT_ONE_JSON)), AMOUNT_ONE, "double-encoded"],
  [`\`\`\`json\n${JSON.stringify(AMOUNT_ONE_JSON)}\n\`\`\``, AMOUNT_ONE, "fence", "double-encoded"],
  [JSON.stringify(`\`\`\`json\n${AMOUNT_ONE_JSON}\n\`\`\``), AMOUNT_ONE, "fence", "double-encoded"],
  [`'${AMOUNT_ONE_JSON}'`, AMOUNT_ONE, "double-encoded", "quotes"],
  [`"{'amount': 1}"`, AMOUNT_ONE, "double-encoded", "quotes"],
  ['{\\"amount\\": 1}', AMOUNT_ONE, "double-encoded"],
  ['{\\n  \\"amount\\": 1\\n}', AMOUNT_ONE, "double-encoded"],
  ['{\n  \\"amount\\": 1\n}', AMOUNT_ONE, "double-encoded"],
  [JSON.stringify('{"memo": "a\\nb \\"c\\""}'), { memo: 'a\nb "c"' }, "double-encoded"],
  [JSON.stringify(AMOUNT_ONE_JSON).slice(0, -1), TRUNCATED],
  ['{\\"amount\\": 1', TRUNCATED],
  [JSON.stringify(AMOUNT_ONE_JSON + AMOUNT_TWO_JSON), TWO_VALUES],
  [JSON.stringify(`${AMOUNT_ONE_JSON} But only tomorrow`), OUTSIDE],
  [JSON.stringify('{"amount": 1, "amount": 2}'), "ambiguous/duplicate-key"],
  [JSON.stringify('{"amount": 9007199254740993}'), "invalid/unsafe-number"],
]);

testTable("parse unwraps a call envelope unless it names another tool or has extra keys", parsePay, [
  [`{"args": ${AMOUNT_ONE_JSON}}`, AMOUNT_ONE, "envelope"],
  [`{"input": {"parameters": ${AMOUNT_ONE_JSON}}}`, AMOUNT_ONE, "envelope"],
  [`[${AMOUNT_ONE_JSON}]`, AMOUNT_ONE, "envelope"],
  [
    `{"name": "PAY", "arguments": ${JSON.stringify(AMOUNT_ONE_JSON)}}`,
    AMOUNT_ONE,
    "double-encoded",
    "envelope",
  ],
  [`{"type": "tool_use", "id": "t1", "name": "pay", "input": ${AMOUNT_ONE_JSON}}`, AMOUNT_ONE, "envelope"],
  [
    `{"id": "c1", "type": "function", "function": {"name": "pay", "arguments": ${AMOUNT_ONE_JSON}}}`,
    AMOUNT_ONE,
    "envelope",
  ],
  [`{"recipient_name": "functions.pay", "parameters": ${AMOUNT_ONE_JSON}}`, AMOUNT_ONE, "envelope"],
  [`{"name": "refund", "arguments": ${AMOUNT_ONE_JSON}}`, OTHER_TOOL],
  [`{"action": "preview", "params": ${AMOUNT_ONE_JSON}}`, OTHER_TOOL],
  [`{"function": {"name": "refund", "arguments": ${AMOUNT_ONE_JSON}}}`, OTHER_TOOL],
  [`{"refund": ${AMOUNT_ONE_JSON}}`, "invalid/unknown-key"],
  [`{"example": ${AMOUNT_ONE_JSON}}`, "invalid/unknown-key"],
  [`{"arguments": ${AMOUNT_ONE_JSON}, "dry_run": true}`, "invalid/unknown-key"],
  [`{"arguments": ${AMOUNT_ONE_JSON}, "memo": "rent"}`, "invalid/unknown-key"],
  [`{"arguments": ${AMOUNT_ONE_JSON}, "input": ${AMOUNT_TWO_JSON}}`, "invalid/unknown-key"],
  [`{"id": "42", "params": ${AMOUNT_ONE_JSON}}`, "invalid/unknown-key"],
  ['{"arguments": "{\\"amount\\": 1"}', TRUNCATED],
]);

testTable(
  "a key that the schema declares is not treated as an envelope key",
  createTool(object({ input: string, id: string, action: string, type: string, amount: integer })).parse,
  [
    [`{"input": ${JSON.stringify(AMOUNT_ONE_JSON)}}`, { input: AMOUNT_ONE_JSON }],
    [`{"input": ${AMOUNT_ONE_JSON}}`, "invalid/type"],
    [`{"action": "pay", "params": ${AMOUNT_ONE_JSON}}`, "invalid/unknown-key"],
    [`{"name": "pay", "id": "42", "params": ${AMOUNT_ONE_JSON}}`, "invalid/unknown-key"],
    [`{"type": "function", "params": ${AMOUNT_ONE_JSON}}`, "invalid/unknown-key"],
    ['{"name": "pay", "id": "c1", "params": {"id": "42"}}', { id: "42" }, "envelope"],
    [
      `{"id": "c1", "type": "function", "function": {"name": "pay", "arguments": ${AMOUNT_ONE_JSON}}}`,
      AMOUNT_ONE,
      "envelope",
    ],
  ],
);

testTable(
  "parse does not unwrap an envelope if the schema accepts any object",
  createTool({ type: "object" }).parse,
  [[`{"arguments": ${AMOUNT_ONE_JSON}}`, { arguments: AMOUNT_ONE }]],
);

testTable(
  "a root schema with `properties` and no `type` is treated as an object",
  createTool({ properties: { amount: integer } }).parse,
  [
    [JSON.stringify(AMOUNT_ONE_JSON), AMOUNT_ONE, "double-encoded"],
    [`[${AMOUNT_ONE_JSON}]`, AMOUNT_ONE, "envelope"],
    ['"I cannot do that"', "invalid/type"],
    ["null", "invalid/type"],
  ],
);

testTable("parse locates an array if the root schema is an array", createTool(array(integer)).parse, [
  ["The ids are [1, 2]", [1, 2], "prose"],
  ["Do not delete [1, 2] today.", "ambiguous/mentioned"],
  ['"[1, 2]"', [1, 2], "double-encoded"],
  ["[1, 2] or [3]", TWO_VALUES],
  ["The ids are [1, 2", TRUNCATED],
  ["[1, 2], 3]", OUTSIDE],
  ["Not [1], but [2, ...]", "syntax/syntax"],
]);

const parseEmptyTool = createTool(object({})).parse;
const withFinishReason = (parse, finishReason) => (text) => parse(text, { finishReason });

testTable("empty input is parsed as {} for a tool without properties", parseEmptyTool, [
  [" \n\ufeff", {}, "empty-text"],
  [undefined, {}, "empty-text"],
  ["null", {}, "empty-text"],
  ["[]", {}, "empty-text"],
  ['{"name": "pay", "arguments": {}}', {}, "envelope"],
  ['{"name": "pay", "arguments": ""}', {}, "empty-text", "envelope"],
  [AMOUNT_ONE_JSON, "invalid/unknown-key"],
  ["{", TRUNCATED],
]);
testTable("empty input without `finishReason` is rejected for a tool with properties", parsePay, [
  ["  ", "truncated/empty"],
  ['""', "truncated/empty"],
  ["null", "invalid/type"],
]);
testTable(
  "empty input is parsed as {} after a normal `finishReason`",
  withFinishReason(parsePay, "tool_use"),
  [["", {}, "empty-text"]],
);
testTable(
  "a comma after the JSON is dropped after a normal `finishReason`",
  withFinishReason(parsePay, "stop"),
  [
    [`${AMOUNT_ONE_JSON},\n`, AMOUNT_ONE, "extra-comma"],
    [`${AMOUNT_ONE_JSON}, "`, OUTSIDE],
    [JSON.stringify(`${AMOUNT_ONE_JSON},`), OUTSIDE],
  ],
);
testTable("empty input is truncated after an unknown `finishReason`", withFinishReason(parsePay, "other"), [
  ["", "truncated/incomplete"],
]);
testTable(
  'empty input is truncated if `finishReason` is "length", even for a tool without properties',
  withFinishReason(parseEmptyTool, "length"),
  [["", "truncated/token-limit"]],
);

testTable(
  "a truncation or refusal `finishReason` rejects complete JSON",
  (finishReason) => parsePay(AMOUNT_ONE_JSON, { finishReason }),
  [
    ...["length", "max_tokens", "MAX_TOKENS", "max_output_tokens", "model_length"].map((reason) => [
      reason,
      "truncated/token-limit",
    ]),
    ...["incomplete", "timeout", "a_new_reason"].map((reason) => [reason, "truncated/incomplete"]),
    ...["content_filter", "content-filter", "SAFETY", "refusal", "error"].map((reason) => [
      reason,
      "refused/withheld",
    ]),
    ...["stop", "tool-calls", "STOP", null, undefined].map((reason) => [reason, AMOUNT_ONE]),
  ],
);

testTable("parseJson locates any JSON value, without unwrapping envelopes or double encoding", parseJson, [
  ["```\n42\n```", 42, "fence"],
  ["\ufeff[1]\u00a0", [1], "whitespace"],
  ["True", true, "literal"],
  [JSON.stringify(AMOUNT_ONE_JSON), AMOUNT_ONE_JSON],
  [`{"arguments": ${AMOUNT_ONE_JSON}}`, { arguments: AMOUNT_ONE }],
  ["Result:\n[1, 2,]", [1, 2], "prose", "trailing-comma"],
  ["See note [2] there.", "syntax/no-json"],
  ["42 is the answer", "syntax/no-json"],
  ['"never closed', TRUNCATED],
  ["", "truncated/empty"],
]);
