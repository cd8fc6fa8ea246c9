import assert from "node:assert/strict";
import { test } from "node:test";
import { toolkit } from "toolgate";
import { readTools, skip } from "../support/corpus.js";
import {
  createCall,
  createCallCompletion,
  createTestGateway,
  readMessage,
  refundRequest,
} from "./support.js";

for (const provider of ["openai", "openai-compatible"]) {
  test(`${provider}: corpus calls that are encoded in the history and echoed upstream decode to valid calls`, {
    skip,
  }, async () => {
    const echoHistoryCalls = ({ body }) =>
      Response.json(createCallCompletion(...JSON.parse(body).messages[0].tool_calls));
    const { post } = createTestGateway([echoHistoryCalls], { provider, tries: 1, unknownKeys: "allow" });
    let [sentCount, deliveredCount] = [0, 0];
    for (const { id, name, schema, valid, invalid } of readTools()) {
      const tools = [{ type: "function", function: { name, parameters: schema } }];
      const [originalTool] = toolkit(tools, { provider }).tools;
      for (const args of [...valid.slice(0, 1), ...invalid.slice(0, 1)]) {
        const messages = [{ role: "assistant", tool_calls: [createCall(JSON.stringify(args), name)] }];
        const response = await post({ ...refundRequest, messages, tools });
        if (valid.includes(args))
          [sentCount, deliveredCount] = [sentCount + 1, deliveredCount + Number(response.ok)];
        if (!response.ok) continue;
        const decodedCall = (await readMessage(response)).tool_calls[0].function;
        assert.equal(decodedCall.name, name, id);
        assert.ok(originalTool.validate(JSON.parse(decodedCall.arguments)).ok, id);
      }
    }
    assert.ok(
      deliveredCount > 0.99 * sentCount,
      `${deliveredCount} of ${sentCount} valid calls were delivered`,
    );
  });
}
