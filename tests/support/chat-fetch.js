// A mock Chat Completions server, implemented as a `fetch` function that real SDKs can use.

/**
 * Responds with each of `turns` in order, then with "Done". A turn is `{ calls: [[name, arguments]], finish
 * }` or `{ text }`; its optional `edit` transforms the events of a stream. `requests` records the request
 * bodies.
 */
export function createMockChat(...turns) {
  const requests = [];
  async function fetch(_url, init) {
    const request = JSON.parse(init.body);
    const requestNumber = requests.push(request);
    const { calls, text = "Done", finish, edit = (events) => events } = turns[requestNumber - 1] ?? {};
    const tool_calls = calls?.map(([name, args], index) => ({
      index,
      id: `call_${requestNumber}_${index}`,
      type: "function",
      function: { name, arguments: typeof args === "string" ? args : JSON.stringify(args) },
    }));
    const finish_reason = finish ?? (calls ? "tool_calls" : "stop");
    const message = { role: "assistant", content: calls ? null : text, tool_calls };
    if (!request.stream) return Response.json({ id: "c", choices: [{ index: 0, message, finish_reason }] });

    const choices = [...createDeltas(message).map((delta) => ({ delta })), { delta: {}, finish_reason }];
    const events = choices.map((choice) => JSON.stringify({ id: "c", choices: [{ index: 0, ...choice }] }));
    const body = [...edit(events), "[DONE]"].map((event) => `data: ${event}\n\n`).join("");
    return new Response(body, { headers: { "content-type": "text/event-stream" } });
  }
  return { fetch, requests };
}

function createDeltas({ content, tool_calls }) {
  if (!tool_calls) return [{ content }];
  return tool_calls.flatMap((call) => {
    const fragments = call.function.arguments.match(/.{1,16}/gs) ?? [];
    return [
      { tool_calls: [{ ...call, function: { ...call.function, arguments: "" } }] },
      ...fragments.map((fragment) => ({
        tool_calls: [{ index: call.index, function: { arguments: fragment } }],
      })),
    ];
  });
}

/** Returns the content of each tool message in `request`. */
export function getToolResults(request) {
  return request.messages.filter(({ role }) => role === "tool").map(({ content }) => content);
}

/** Returns the tool calls in the history of `request`, each as `[name, arguments]`. */
export function getHistoryCalls(request) {
  const calls = request.messages.flatMap((message) => message.tool_calls ?? []);
  return calls.map((call) => [call.function.name, JSON.parse(call.function.arguments)]);
}
