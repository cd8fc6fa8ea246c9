// Text around the JSON that shows that the JSON is not the complete, final arguments.

import { parseJson } from "toolgate";
import { array, boolean, createTool, number, object, string, testTable } from "../support/tables.js";

const { parse } = createTool(
  object({
    to: string,
    amount: number,
    currency: { enum: ["EUR", "USD"] },
    cc: array(string),
    dryRun: boolean,
  }),
);
const VALUE = { to: "bob", amount: 500 };

/** Tests each template, in which `@` stands for the JSON. An accepted row ignores the repair codes. */
function testTemplates(title, expected, templates, parseText = parse) {
  const parseTemplate = (template) => ({
    ...parseText(template.replaceAll("@", JSON.stringify(VALUE))),
    repairs: [],
  });
  testTable(
    title,
    parseTemplate,
    templates.map((template) => [template, expected]),
  );
}

testTemplates("JSON inside a sentence or a comment is rejected", "ambiguous/mentioned", [
  "I will NOT send @ because the user cancelled.",
  "I won't send @.",
  "Should I send @?",
  "Earlier I sent `@`, which failed.",
  'The log says "@" on line one',
  "I could call pay(@) if you confirm.",
  "@ would be wrong here.",
  "For example: @ pays Bob.",
  "If you confirm, @ is what I would send.",
  "Ich sende @ nicht.",
  "我不会发送@，因为用户取消了。",
  "L'appel « @ » est faux.",
  "「@」は間違いです",
  "هل أرسل @؟",
  "The call _@_ failed.",
  "I could send @; that would be wrong",
  "// @",
  "<!-- @ -->",
  "~~@~~",
  "<!--\n@\n-->",
  "/*\n@\n*/",
]);

testTemplates("JSON under an unknown label or tag is rejected", "ambiguous/mentioned", [
  "dry_run: @",
  "DRY_RUN: @",
  "preview:\n  @",
  "Here you go.\n**example:**\n```json\n@\n```",
  "refund: @",
  "refund @",
  "<tool_call>\nrefund\n@\n</tool_call>",
  "[dry-run] @",
  "[DRAFT]@[/DRAFT]",
  "Here you go. preview: @",
  "refund = @",
  "черновик: @",
  "Hmm <reflection>maybe this:\n@",
  "<refund>@</refund>",
  "<draft>\n```json\n@\n```\n</draft>\nWho should I pay?",
  "<reflection>\nLet me see.\n@",
  "Maybe this:\n@\n</reflection>\nWho should I pay?",
  "<example><tool_call>@</tool_call></example>",
  "<tool_response>@</tool_response>",
  "<思考>@</思考>",
]);

testTemplates("JSON in markup that names another tool is rejected", "ambiguous/other-tool", [
  '<tool_use name="refund">@</tool_use>',
  "<invoke name='refund'>@</invoke>",
  "<tool_name>refund</tool_name><parameters>@</parameters>",
  "default_api.refund(@)",
  "Tool: refund\nArguments: @",
]);

testTemplates("an argument outside the JSON is rejected", "syntax/outside", [
  "@\ncurrency: USD",
  "@\n- **Currency:** USD",
  '@ With currency="USD"',
  "currency: USD\n@",
  "@\ndry_run=true",
  "@ --dry-run=true",
  "@\npriority: high",
  "@\ncc: Kim and Lee",
  "@\namount: 50",
  "@\nto: alice",
  "@\n<currency>USD</currency>",
  '@<parameter name="currency">USD</parameter>',
  '<tool_call dry_run="true">@</tool_call>',
  '@, ["kim"]',
  '@ ["kim"]',
  "@, [7]",
  "@ [1, 2]",
  '@ And copy ["kim"] too.',
  '["kim"], @',
  '@ "USD"',
  "pay(@, true)",
  'pay("USD", @)',
  "@\nto: bo",
  "@\ncurrency:\n  USD",
  "cc:\n  - kim\n@",
  "@\n- kim\n- lee",
  "@\n1. example.com/kim",
  "@\n- buy some milk",
  "@\nAlso copy:\n• Kim Lee\n• Ada King",
  "@ (dry run)",
  "@\n<dry_run/>",
  "Dry run: @",
]);

testTemplates("a correction after the JSON is rejected", "ambiguous/correction", [
  "@\nWait, sorry, the amount should be 50, not 500.",
  "```json\n@\n```\nActually, cancel that.",
  "@ Sorry - I meant Alice.",
  "@\nI meant Alice, not Bob.",
  "@\nMake that 50 instead.",
  "@\nCorrection: it should be 50 euros in total",
  "@\nThat is wrong. The user asked for only $50 this time.",
  "@\nThe amount should really be 50 euros this time.",
  '@\nThe currency has to be "USD" for this one.',
  "@\nPlease use USD as the currency.",
  "@\nMoment, es sind nur fünfzig.",
  "@\n金额应该是50。",
  "@ No wait, send it to alice.",
  "@\nHold on, I should ask first.",
  "@\nAlso set dry_run to true.",
  "@\nIn USD.",
  "@\nUse dry_run.",
  "@\nИзвините, не то",
  "@\nすみません、間違えました",
  "@\n改为５０",
  "@\nالمبلغ ٥٠",
]);

testTemplates("ordinary prose and known markup around the JSON are accepted", VALUE, [
  "Calling pay with @",
  "Here are the arguments: @.",
  "Here it is:\n@\nLet me know if you need anything else.",
  "I'll send @ now:\n```json\n@\n```",
  "Use ```json @``` for this",
  "Result: @",
  "Argumente: @",
  "json\n@",
  "arguments: @",
  "pay: @",
  "<pay>@</pay>",
  "<answer>\n@\n</answer>",
  "<minimax:tool_call>@</minimax:tool_call>",
  "<tool_call>@",
  "<plan>Pay Bob.</plan>\n@\n<note>It is due.</note>",
  "<tool_name>pay</tool_name><parameters>@</parameters>",
  "<start_of_turn>model\n@<end_of_turn>",
  "<|channel|>commentary to=functions.pay <|constrain|>json<|message|>@<|call|>",
  "Replace <name> in a List<String> as needed:\n@",
  "print(default_api.pay(@))",
  "const result = await pay(@);",
  "The user first said 50, then 500.\n@",
  "@\nThis sends 500 to Bob.",
  "@\nThe amount is 500.00, as requested.",
  "@\nThe transfer should arrive within 2 business days.",
  "@\nNote: transfers cannot be undone.",
  "@\nExplanation:\n1. `to`: the recipient of the payment\n2. `amount`: 500",
  "@\nSee https://example.org/fees/2 and the note [3] for details.",
  "@ [2]",
  "Tool: pay\nArguments: @",
  "<tool_call>\npay\n@",
  "@\nDone!",
  "@\nDas überweist 500,00 € an Bob.",
  "Done. Result: @",
  "args = @",
  "[JSON] @",
  "@\nAs requested, this pays Bob.",
  "@\nIf you need anything else, let me know.",
  "@\nNotes:\n- The transfer is final.\n- fees may apply",
  "@\n- to: the recipient\n- amount: the total",
  "@\nIt has these fields:\n- `to`\n- `amount`",
  "Plan:\n- find Bob\n- pay\n@",
  "@\ndry_run is false by default.",
]);

testTemplates(
  "parseJson accepts any label or tag, since it has no schema",
  VALUE,
  ["<invoice>@</invoice>", "invoice: @"],
  parseJson,
);
testTemplates("parseJson rejects a correction", "ambiguous/correction", ["@ Wait, make it 50."], parseJson);
