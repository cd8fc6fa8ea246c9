// Each workload is one synchronous loop, so that no finalizer can run. They run in both Node and workerd.

import { defineTool, toolkit } from "toolgate";

const ITERATION_COUNT = 50_000;

const defineNumberedTool = (number, description) =>
  defineTool({
    name: "order",
    schema: { description, properties: { id: { const: number }, note: { type: "string" } } },
  });

function pushIncompleteText(stream, text) {
  stream.push(text);
  if (stream.partial.id === undefined) throw new Error(`partial.id is undefined after pushing ${text}`);
}

export const workloads = {
  "50,000 unreferenced tools"() {
    for (let id = 0; id < ITERATION_COUNT; id++) defineNumberedTool(id);
  },

  "50,000 unfinished streams"() {
    const tool = defineNumberedTool(0);
    const text = `{"id":0,"tags":[{"a":["${"word ".repeat(400)}`;
    for (let id = 0; id < ITERATION_COUNT; id++) pushIncompleteText(tool.stream(), text);
  },

  "50,000 streams that stop inside a long key"() {
    const tool = defineNumberedTool(0);
    const text = `{"id":0,"${"k".repeat(4000)}`;
    for (let id = 0; id < ITERATION_COUNT; id++) pushIncompleteText(tool.stream(), text);
  },

  "1,000 unfinished streams of tools with large schemas"() {
    const description = "A large schema. ".repeat(6000);
    for (let id = 0; id < 1000; id++) {
      const kit = toolkit([defineNumberedTool(id, description)], { provider: "openai" });
      pushIncompleteText(kit.stream("order"), `{"id":${id},"note":"a`);
    }
  },
};

/** Runs a workload between two uses of one tool and one stream, both of which must remain usable. */
export function runWorkload(name) {
  const tool = defineNumberedTool(-1);
  const stream = tool.stream();
  pushIncompleteText(stream, '{"id":-1,"note":"be');
  workloads[name]();
  stream.push('fore"}');
  return {
    partial: stream.partial,
    isEndOk: stream.end().ok,
    rejectionReason: tool.parse('{"id":1}').reason,
  };
}
