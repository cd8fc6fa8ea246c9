// Runs the retry loop in the browser.

import { toolkit } from "toolgate/slim";
import type { InputTool } from "toolgate/slim/input";
import { type ChatClient, relay } from "toolgate/slim/relay";
import { h, setChildren } from "../dom.ts";
import { getErrorMessage } from "../format.ts";
import { createIcon } from "../icons.ts";
import { createPlaceholder, type Panel, type ToolContext } from "../panels/panel.ts";
import type { State, UpdateState } from "../state/state.ts";
import { createBanner, createCard, createField, createSelect, Headline } from "../widgets.ts";
import { createRecordingClient, createRelayClient, createScriptedClient } from "./clients.ts";
import { createRelayForm, type RelaySettings } from "./relay-form.ts";
import { createScriptForm } from "./script-form.ts";
import { Timeline } from "./timeline.ts";

/** An explicit limit lets the timeline show the relay raising it. */
const TOKEN_LIMIT = 2048;

interface Connection extends Omit<RelaySettings, "baseUrl"> {
  client: ChatClient;
  label: string;
}

interface Run {
  /** The serialized inputs when it started. */
  inputs: string;
  controller: AbortController;
  isActive: boolean;
  banner?: HTMLElement;
}

export function createLivePanel(root: HTMLElement, updateState: UpdateState): Panel {
  let refresh = (): void => {};
  const relayForm = createRelayForm(() => refresh());
  const scriptForm = createScriptForm((script) => updateState({ script }));
  const clientSelect = createSelect(
    { scripted: "The scripted model (built in)", relay: "An OpenAI-compatible relay" },
    () => refresh(),
  );
  const promptInput = h("textarea", { oninput: () => updateState({ prompt: promptInput.value }) });
  const runButton = h("button.button.primary", { type: "button" });
  const headline = new Headline();
  const staleNotice = h(
    "p.notice.warning",
    {},
    "Out of date: the inputs have changed since this run started.",
  );
  const timelineContainer = h("div.scroll");
  const fields = [createField("Run against", clientSelect), createField("Prompt", promptInput)];
  setChildren(
    root,
    createCard(
      "Model",
      runButton,
      h("div.scroll.form.padded", {}, fields, scriptForm.element, relayForm.element),
    ),
    createCard("Timeline", undefined, staleNotice, headline.element, timelineContainer),
  );

  let lastRun: Run | undefined;

  async function createConnection({ script }: State, toolName: string): Promise<Connection> {
    if (clientSelect.value === "scripted") {
      const client = createScriptedClient(script, toolName);
      const models = ["scripted-a", "scripted-b"];
      return { client, models, apiKey: "", tokenLimitField: "max_tokens", label: "the scripted model" };
    }
    const settings = relayForm.getSettings();
    const client = await createRelayClient(settings.baseUrl, settings.apiKey);
    if (settings.models.length === 0) throw new Error("Enter at least one model.");
    return { ...settings, client, label: `${client.baseURL}` };
  }

  /** Returns the banner for the result. */
  async function runLoop(run: Run, state: State, inputTools: readonly InputTool[]): Promise<HTMLElement> {
    const tools = inputTools.map(({ name, description, schema }) => ({
      name,
      description,
      parameters: schema,
    }));
    const kit = toolkit(tools, { provider: "openai-compatible" });
    const selectedTool = tools.find(({ name }) => name === state.tool) ?? tools[0];
    const connection = await createConnection(state, kit.shownName(selectedTool?.name ?? ""));
    const timeline = new Timeline(kit, connection);
    setChildren(timelineContainer, timeline.element);
    showBanner(run, createBanner("neutral", "Running", `Against ${connection.label}.`));
    const llm = relay({
      client: createRecordingClient(connection.client, (exchange) => timeline.onRequest(exchange)),
      provider: "openai-compatible",
      models: connection.models,
      request: { [connection.tokenLimitField]: TOKEN_LIMIT },
      onEvent: (event) => timeline.onEvent(event),
    });
    const messages = [{ role: "user", content: state.prompt }];
    return timeline.createResultBanner(await llm.run({ messages, tools, signal: run.controller.signal }));
  }

  async function startRun(state: State, tools: readonly InputTool[], inputs: string): Promise<void> {
    const run: Run = { inputs, controller: new AbortController(), isActive: true };
    lastRun = run;
    setChildren(timelineContainer);
    refresh();
    const banner = await runLoop(run, state, tools).catch((error) =>
      createBanner("error", "The loop could not run", getErrorMessage(error)),
    );
    run.isActive = false;
    showBanner(run, banner);
  }

  function showBanner(run: Run, banner: HTMLElement): void {
    run.banner = banner;
    refresh();
    // The user may be editing an input.
    if (staleNotice.hidden) headline.scrollIntoView();
  }

  function render(state: State, context: ToolContext | undefined): void {
    refresh = () => render(state, context);
    const usesRelay = clientSelect.value === "relay";
    relayForm.element.hidden = !usesRelay;
    scriptForm.element.hidden = usesRelay;
    scriptForm.render(state.script);
    if (promptInput.value !== state.prompt) promptInput.value = state.prompt;

    const usableTools = context?.selectedTool ? context.usableTools : [];
    const tools = usableTools.filter(({ kind }) => kind !== "output-format");
    const modelInputs = usesRelay ? relayForm.getSettings() : [state.tool, state.script];
    const inputs = JSON.stringify([state.tools, state.prompt, modelInputs]);
    const isActive = lastRun?.isActive === true;
    const isStale = lastRun !== undefined && lastRun.inputs !== inputs;
    // A run that could not start has no timeline, and its error is cleared with its cause.
    const isVisible = !isStale || timelineContainer.hasChildNodes();
    staleNotice.hidden = !isStale || !isVisible;
    const idleBanner =
      tools.length > 0
        ? createBanner(
            "neutral",
            "Ready to run",
            "Each attempt is shown here, with the feedback that was sent.",
          )
        : createPlaceholder(context);
    headline.render((isVisible && lastRun?.banner) || idleBanner);

    setChildren(runButton, createIcon(isActive ? "stop" : "play"), isActive ? "Stop" : "Run");
    runButton.disabled = !isActive && tools.length === 0;
    runButton.onclick = ({ detail: clickCount }) => {
      // The second click of a double click would undo the first.
      if (clickCount > 1) return;
      if (isActive) lastRun?.controller.abort();
      else startRun(state, tools, inputs);
    };
  }

  return {
    description:
      "Watch the retry loop validate each call, send feedback and fall back, until a call is safe to run.",
    render,
  };
}
