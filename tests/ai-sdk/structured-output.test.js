import assert from "node:assert/strict";
import { describe, test } from "node:test";
import {
  generateObject,
  generateText,
  jsonSchema,
  NoObjectGeneratedError,
  Output,
  streamText,
  tool,
} from "ai";
import { z } from "zod";
import { createCallPart, createMockModel } from "./support.js";

const schema = z.object({ stars: z.int().min(1).max(5) });
const createText = (text, phase) => ({
  type: "text",
  text,
  providerMetadata: phase && { openai: { phase } },
});

for (const api of [generateText, streamText]) {
  describe(api.name, () => {
    async function generateOutput(
      content,
      output = Output.object({ schema }),
      modelOptions = {},
      settings = {},
    ) {
      const { model, requests } = createMockModel(
        typeof content === "string" ? [createText(content)] : content,
        modelOptions,
      );
      const result = await api({ model, prompt: "Hi", output, ...settings });
      return { result, output: await result.output, wireSchema: requests[0].responseFormat.schema };
    }

    test("repairs the output, lists the repairs, and applies a transform once", async () => {
      const doubled = Output.object({ schema: schema.transform(({ stars }) => stars * 2) });
      const { result, output } = await generateOutput("Sure!\n```json\n{stars: '4',}\n```", doubled);
      assert.equal(output, 8);
      const { repairs } = (await result.providerMetadata).toolgate;
      assert.ok(repairs.some(({ path }) => path.join() === "stars"));
    });

    test("converts the schema for the provider, and decodes the output", async () => {
      const tags = Output.object({
        schema: z.object({ tags: z.record(z.string(), z.int()), note: z.string().optional() }),
      });
      const { output, wireSchema } = await generateOutput(
        '{"tags":[{"key":"a","value":1}],"note":null}',
        tags,
        { provider: "openai.chat" },
      );
      assert.deepEqual([output, wireSchema.required], [{ tags: { a: 1 } }, ["tags", "note"]]);

      const providerOptions = { openai: { strictJsonSchema: false } };
      const nonStrict = await generateOutput(
        '{"tags":{"a":1}}',
        tags,
        { provider: "openai.chat" },
        { providerOptions },
      );
      assert.deepEqual([nonStrict.output, nonStrict.wireSchema.required], [output, ["tags"]]);
    });

    test("sends the schema unchanged to an unknown provider", async () => {
      const { wireSchema } = await generateOutput('{"stars":4}');
      assert.deepEqual(wireSchema.properties.stars, { type: "integer", minimum: 1, maximum: 5 });
    });

    test("supports `Output.array` and `Output.choice`", async () => {
      assert.deepEqual(
        (await generateOutput("{elements: [{stars: '2'}]}", Output.array({ element: schema }))).output,
        [{ stars: 2 }],
      );
      assert.equal(
        (await generateOutput("{result: 'b'}", Output.choice({ options: ["a", "b"] }))).output,
        "b",
      );
    });

    test("refuses an element of `Output.array` if a zod union would discard one of its keys", async () => {
      const branches = [z.object({ order: z.string() }), z.object({ order: z.string(), amount: z.number() })];
      const elements = [{ order: "A", amount: 5 }, { order: "B" }];
      const generateElements = (options) =>
        generateOutput(JSON.stringify({ elements }), Output.array({ element: z.union(options) }));
      await assert.rejects(generateElements(branches), ({ text }) =>
        /amount: the tool would ignore/.test(text),
      );
      assert.deepEqual((await generateElements(branches.toReversed())).output, elements);
    });

    const refusedOutputs = {
      "violates the schema": ['{"stars":9}', /from 1 to 5/],
      "has a duplicate key": ['{"stars":1,"stars":5}', /given twice/],
      "reached the token limit": ['{"stars":1}', /token limit/, { finishReason: { unified: "length" } }],
      "is only in commentary": [
        [createText('{"stars":1}', "commentary"), createText("No.", "final_answer")],
        /JSON/,
      ],
    };
    for (const [description, [content, feedback, modelOptions]] of Object.entries(refusedOutputs)) {
      test(`refuses output that ${description}, even if the SDK does not validate`, async () => {
        const output = Output.object({ schema: jsonSchema(z.toJSONSchema(schema)) });
        await assert.rejects(generateOutput(content, output, modelOptions), (error) => {
          assert.match(error.text, feedback);
          return NoObjectGeneratedError.isInstance(error);
        });
      });
    }

    test("reads the final answer, not a draft in commentary", async () => {
      const content = [createText('{"stars":1}', "commentary"), createText('{"stars":2}', "final_answer")];
      assert.deepEqual((await generateOutput(content)).output, { stars: 2 });
    });

    test("keeps the text of a step that calls a tool", async () => {
      const { model } = createMockModel([createText("Looking."), createCallPart("find", {})]);
      const tools = { find: tool({ inputSchema: z.object({}), execute: () => "Found." }) };
      const [step] = await (await api({ model, prompt: "Hi", tools, output: Output.object({ schema }) }))
        .steps;
      assert.deepEqual([step.text, step.toolResults[0].output], ["Looking.", "Found."]);
    });

    test("passes the output through with a warning if its schema is unusable", async () => {
      const { result, output } = await generateOutput(
        "{}",
        Output.object({ schema: jsonSchema({ $ref: "#/nowhere" }) }),
      );
      assert.deepEqual(output, {});
      assert.match((await result.warnings)[0].message, /^toolgate cannot validate the output: /);
    });
  });
}

test("generateObject receives repaired output", async () => {
  const { model } = createMockModel([createText("{stars: '4'}")]);
  assert.deepEqual((await generateObject({ model, schema, prompt: "Hi" })).object, { stars: 4 });
});

test("partial output streams incrementally only with `structuredOutput: false`", async () => {
  for (const [structuredOutput, expected] of [
    [undefined, [{ stars: 4 }]],
    [false, [{}, { stars: 4 }]],
  ]) {
    const { model } = createMockModel([createText('{"stars":4}')], { options: { structuredOutput } });
    const { partialOutputStream } = streamText({ model, prompt: "Hi", output: Output.object({ schema }) });
    assert.deepEqual(await Array.fromAsync(partialOutputStream), expected);
  }
});
