import assert from "node:assert/strict";
import { test } from "node:test";
import manifest from "../../package.json" with { type: "json" };
import { builtCommand, runCli } from "./support.js";

test("--version prints the package's version", async () => {
  assert.deepEqual(await runCli(["--version"]), { status: 0, stdout: `${manifest.version}\n`, stderr: "" });
});

test("every command's --help has examples", async () => {
  for (const name of ["lint", "convert", "parse", "replay", "serve"]) {
    const { status, stdout } = await runCli([name, "--help"]);
    assert.equal(status, 0);
    assert.match(stdout, new RegExp(`Examples:\\n  .*toolgate ${name} `));
  }
});

const USAGE_ERRORS = [
  [[], /Usage:/],
  [["lnt"], /Did you mean lint/],
  [["lint"], /expected INPUT/],
  [["lint", "missing.json"], /missing.json: no such file/],
  [["lint", "missing.ts"], /missing.ts: no such file/],
  [["lint", "."], /directory/],
  [["lint", "tools.json", "--provider", "opnai"], /Allowed choices are openai/],
  [["lint", "-"], /<stdin>: the input is empty/],
  [["lint", "-"], /<stdin>: no tool was found/, "[1]"],
  [["lint", "-"], /<stdin>:3:10: expected a JSON value/, '{"name": "a"}\n\n{"name": ,}'],
  [["lint", "-"], /<stdin>: the text is not UTF-8/, Buffer.from('\ufeff{"name": "a"}', "utf16le")],
  [["lint", "--mcp-command", "echo no database >&2"], /--mcp-command: .*\nno database/],
  [["convert", "tools.json"], /--provider/],
  [["convert", "tools.json", "-p", "openai", "--response-format"], /no output format/],
  [["parse", "--tools", "tools.json"], /--tool is required, since there are several tools/, "{}"],
  [["parse", "--tools", "tools.json", "--tool", "refnd"], /Did you mean "refund"/, "{}"],
  [["parse", "--tools", "-"], /only one input/, { type: "object" }],
  [["replay", "calls.jsonl", "--tools", "tools.json", "--max-refused", "5"], /such as 2%/],
  [["replay", "-", "--tools", "tools.json"], /the log has no tool calls/, "text\n"],
  [["serve", "--upstream", "localhost"], /http or https URL/],
  [["serve", "--upstream", "http://127.0.0.1:1", "--api-key-env", "PATH"], /must be used together/],
];

for (const [args, expected, input] of USAGE_ERRORS) {
  test(`toolgate ${args.join(" ")} exits with 2 and ${expected}`, async () => {
    const { status, stdout, stderr } = await runCli(args, { input });
    assert.deepEqual([status, stdout], [2, ""]);
    assert.match(stderr, expected);
    assert.doesNotMatch(stderr, /^\s+at /m);
  });
}

test("output is coloured only on a terminal, and never with NO_COLOR", async () => {
  const setTerminal =
    "data:text/javascript,Object.assign(process.stdout, { isTTY: true, hasColors: () => true })";
  const terminalCommand = builtCommand.toSpliced(1, 0, "--import", setTerminal);
  const hasColor = async (command, env) =>
    (await runCli(["lint", "tools.json"], { command, env })).stdout.includes("\x1b[");
  assert.equal(await hasColor(terminalCommand, { NO_COLOR: "" }), true);
  assert.equal(await hasColor(terminalCommand, { NO_COLOR: "1" }), false);
  assert.equal(await hasColor(builtCommand, { FORCE_COLOR: "1" }), false);
});

test("control characters from an input are escaped in every output", async () => {
  const text = "a\x1b[2J\x9b\r\u202e";
  const tool = {
    name: text,
    description: text,
    inputSchema: { type: "object", properties: { [text]: { type: "array" } } },
    [text]: 1,
  };
  const call = { name: text, model: text, arguments: { [text]: text } };
  const runs = [
    [["lint", "-", "-p", "openai"], tool],
    [["lint", "-", "-f", "json"], tool],
    [["lint", "-", "-f", "sarif"], tool],
    [["convert", "-", "-p", "openai"], tool],
    [["parse", "-t", "tools.json", "--tool", "refund"], `{"${text}": 1}`],
    [["parse", "-t", "tools.json"], { role: "assistant", tool_calls: [{ id: text, function: call }] }],
    [
      ["replay", "-", "-t", "tools.json"],
      `${JSON.stringify(call)}\n${JSON.stringify({ ...call, name: "refund" })}`,
    ],
    [["lint", text]],
    [[text]],
  ];
  for (const [args, input] of runs) {
    const { stdout, stderr } = await runCli(args, { input });
    assert.match(stdout + stderr, /\\u001b/, args.join(" "));
    assert.doesNotMatch(stdout + stderr, /[[\p{Cc}\u202e]--\n]/v, args.join(" "));
  }
});
