import { computeSignature, ensure, isObject, parseObject, splitText } from "./shared.js";

const FINISH_REASONS = { stop: "STOP", length: "MAX_TOKENS", refusal: "SAFETY" };
const PLACEHOLDER_SIGNATURE = "skip_thought_signature_validator";

export const gemini = {
  path: /:(generateContent|streamGenerateContent)$/,
  readApiKey: (headers, url) => headers.get("x-goog-api-key") ?? url.searchParams.get("key"),
  writeError: (code, message) => ({
    error: { code, message, status: code >= 500 ? "INTERNAL" : "INVALID_ARGUMENT" },
  }),

  validateRequest({ body: { contents, tools = [] }, model }) {
    ensure(contents?.length > 0, "`contents` must not be empty");
    for (const { name, parameters, parametersJsonSchema } of tools.flatMap(
      (tool) => tool.functionDeclarations ?? [],
    )) {
      ensure(/^[A-Za-z_][\w.:-]{0,127}$/.test(name), `invalid function name ${name}`);
      ensure(!(parameters && parametersJsonSchema), "`parameters` and `parametersJsonSchema` are exclusive");
    }
    let calls = [];
    for (const [index, { role, parts }] of contents.entries()) {
      ensure(parts?.length > 0, "`parts` must not be empty");
      // The client's `Chat` records each chunk of a streamed turn as a message.
      const continuesTurn = role === "model" && contents[index - 1]?.role === "model";
      if (!continuesTurn) {
        const results = parts.flatMap((part) => part.functionResponse ?? []);
        ensure(
          results.length === calls.length,
          `expected ${calls.length} function responses, got ${results.length}`,
        );
        for (const [callIndex, { name, id, response }] of results.entries()) {
          ensure(
            name === calls[callIndex].name && id === calls[callIndex].id,
            `no call matches the response of ${name}`,
          );
          ensure(isObject(response), "`response` must be an object");
        }
        calls = [];
      }
      for (const { functionCall, thoughtSignature } of parts.filter((part) => part.functionCall)) {
        const isSigned = [computeSignature(model), PLACEHOLDER_SIGNATURE].includes(thoughtSignature);
        ensure(isSigned || calls.length > 0, "the first call of a turn lacks a valid `thoughtSignature`");
        ensure(isObject(functionCall.args ?? {}), "`args` must be an object");
        calls.push(functionCall);
      }
    }
    ensure(calls.length === 0, "the last turn has unanswered calls");
  },

  writeResponse({ index, text, thinking, calls, finish, usage }, { model }) {
    const parts = [
      ...(thinking ? [{ text: thinking, thought: true }] : []),
      ...(text ? [{ text }] : []),
      ...calls.map(({ id, name, argumentsText }, callIndex) => ({
        functionCall: { ...(id && { id }), name, args: parseObject(argumentsText) ?? {} },
        ...(callIndex === 0 && { thoughtSignature: computeSignature(model) }),
      })),
    ];
    return {
      responseId: `response-${index}`,
      modelVersion: model,
      candidates: [
        { index: 0, content: { role: "model", parts }, finishReason: FINISH_REASONS[finish] ?? finish },
      ],
      usageMetadata: {
        promptTokenCount: usage.input,
        candidatesTokenCount: usage.output,
        totalTokenCount: usage.input + usage.output,
      },
    };
  },

  writeEvents({ candidates: [{ content, finishReason }], usageMetadata, ...fields }, { isInterrupted }) {
    const createChunk = (part, candidateFields) => ({
      ...fields,
      candidates: [{ index: 0, content: { role: "model", parts: [part] }, ...candidateFields }],
    });
    const chunks = content.parts
      .flatMap((part) => (part.text ? splitText(part.text).map((text) => ({ ...part, text })) : part))
      .map((part) => createChunk(part));
    return isInterrupted
      ? chunks
      : [...chunks, { ...createChunk({ text: "" }, { finishReason }), usageMetadata }];
  },
};
