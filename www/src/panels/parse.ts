// The model output editor and its result, updated on each edit or replayed as a stream.

import { type CallStream, defineTool, type Schema, toolkit } from "toolgate/slim";
import {
  CallChecker,
  type InputTool,
  parseResponseInput,
  readToolInput,
  type ToolInput,
} from "toolgate/slim/input";
import { setChildren } from "../dom.ts";
import { Editor } from "../editor/editor.ts";
import { modelOutputLanguage } from "../editor/language.ts";
import { createIcon } from "../icons.ts";
import type { State, UpdateState } from "../state/state.ts";
import { createBanner, createButton, createCard } from "../widgets.ts";
import { createPlaceholder, type Panel, type ToolContext } from "./panel.ts";
import { createParseOptionsForm } from "./parse-options.ts";
import { startReplay } from "./replay.ts";
import { ResultView } from "./result-view.ts";

/** Accepts any value. It replaces a missing tool, so that only the syntax is checked. */
const UNCONSTRAINED_SCHEMA = { $schema: "https://json-schema.org/draft/2020-12/schema", title: "output" };

export function createParsePanel(root: HTMLElement, updateState: UpdateState): Panel {
  const editor = new Editor({
    label: "Model output",
    placeholderText: "Paste or drop a call’s arguments, a whole response or a captured stream.",
    language: modelOutputLanguage,
    onEdit: (output, isPasted) => updateState({ output }, { revealResult: isPasted }),
  });
  const resultView = new ResultView(editor);
  const optionsForm = createParseOptionsForm(updateState);
  const replayButton = createButton("play", "Stream", () => {});
  replayButton.title = "Replay the text as a streaming call";
  setChildren(
    root,
    createCard(
      "Model output",
      [replayButton, editor.createOpenButton()],
      editor.element,
      optionsForm.element,
    ),
    resultView.element,
  );

  let stopReplay: (() => void) | undefined;
  let renderCount = 0;

  async function render(state: State, context: ToolContext | undefined): Promise<void> {
    const renderId = ++renderCount;
    stopReplay?.();
    stopReplay = undefined;
    editor.text = state.output;
    const response = context && !context.errorMessage ? parseResponseInput(state.output) : undefined;
    const tool = context?.selectedTool;
    const isEmpty = state.output === "" && state.finishReason === "";
    optionsForm.render(state, response !== undefined);
    root.classList.toggle("has-response", response !== undefined);
    setChildren(replayButton, createIcon("play"), "Stream");
    replayButton.disabled = !tool || isEmpty || response !== undefined;
    replayButton.onclick = ({ detail: clickCount }) => {
      if (clickCount > 1 || !tool) return;
      if (stopReplay) render(state, context);
      else replayOutput(state, createStream(tool, state), () => render(state, context));
    };

    const usableTool = response ? context?.usableTools[0] : tool;
    if (!context || !(usableTool || context.isBlank))
      return resultView.renderMessage(createPlaceholder(context));
    if (isEmpty) {
      return resultView.renderMessage(
        createBanner("neutral", "No output yet", "Paste a model’s output, or pick an example."),
      );
    }
    if (response?.ok === false) {
      return resultView.renderMessage(
        createBanner("error", "The response cannot be read", response.feedback),
      );
    }

    const checker = createChecker(context.input, state);
    if (response) {
      const checked = await checker.checkResponse(response, { positions: true });
      if (renderId === renderCount) resultView.renderResponse(checked, !context.isBlank);
      return;
    }
    const finishReason = state.finishReason || undefined;
    const result = await checker.parseArguments(tool?.name, state.output, { finishReason, positions: true });
    const isRejectedByOption = !result.ok && finishReason !== undefined && finishReason !== "stop";
    const detail = isRejectedByOption
      ? `“Finish reason” is set to ${finishReason}, which rejects any call.`
      : undefined;
    if (renderId === renderCount) resultView.renderArguments(result, !context.isBlank, detail);
  }

  function replayOutput({ output }: State, stream: CallStream, onEnd: () => void): void {
    setChildren(replayButton, createIcon("stop"), "Stop");
    resultView.headline.scrollIntoView();
    stopReplay = startReplay(output, {
      onDelta(delta, sentLength) {
        stream.push(delta);
        editor.dimFrom(sentLength);
        resultView.renderStreaming(stream.partial, sentLength, output.length);
      },
      onEnd,
      onStop: () => editor.dimFrom(),
    });
  }

  return {
    description:
      "Check a tool call or a whole response: see each value, or why it is rejected and the feedback.",
    render,
    revealResult: () => resultView.headline.scrollIntoView(),
  };
}

function createChecker(input: ToolInput | undefined, state: State): CallChecker {
  const { converted, provider, strict, unknownKeys, repair, textCalls } = state;
  const options = { unknownKeys, repair, textCalls, ...(input && converted && { provider, strict }) };
  return new CallChecker(input ?? (readToolInput(UNCONSTRAINED_SCHEMA) as ToolInput), options);
}

function createStream({ name, schema }: InputTool, { converted, provider, strict }: State): CallStream {
  const tool = defineTool({ name, schema: schema as Schema, defaults: false });
  return converted ? toolkit([tool], { provider, strict }).stream(name) : tool.stream();
}
