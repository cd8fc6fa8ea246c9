import { loadWasm } from "toolgate/slim";
import wasmUrl from "toolgate/toolgate.wasm?url";
import { createPresetList, createTabs, initShareButton, initThemeButton } from "./controls.ts";
import { getElement, setChildren } from "./dom.ts";
import { initFocusRecovery } from "./focus.ts";
import { getErrorMessage } from "./format.ts";
import { createLivePanel } from "./live/panel.ts";
import { clearAlert, clearToast, showAlert, showToast } from "./notifications.ts";
import { createConvertPanel } from "./panels/convert.ts";
import { createErrorContext } from "./panels/panel.ts";
import { createParsePanel } from "./panels/parse.ts";
import { createToolsPanel } from "./panels/tools.ts";
import { decodeFragment } from "./state/link.ts";
import { INITIAL_STATE } from "./state/presets.ts";
import type { State } from "./state/state.ts";
import { draftStorage } from "./state/storage.ts";

let state = draftStorage.load() ?? INITIAL_STATE;
let isWasmLoaded = false;
let isDraftSaved = true;

const toolsPanel = createToolsPanel(getElement("source"), applyUserEdit);
const panels = {
  parse: createParsePanel(getElement("parse"), applyUserEdit),
  convert: createConvertPanel(getElement("convert"), applyUserEdit),
  live: createLivePanel(getElement("live"), applyUserEdit),
};
const controlRenderers = [createTabs(updateState), createPresetList(() => state, updateState)];

async function render({ revealResult = false } = {}): Promise<void> {
  const panel = panels[state.tab];
  for (const renderControl of controlRenderers) renderControl(state);
  setChildren(getElement("panel-description"), panel.description);
  try {
    await panel.render(state, toolsPanel.render(state, isWasmLoaded));
  } catch (error) {
    // Clear the previous result, which no longer corresponds to the text.
    await panel.render(state, createErrorContext(getErrorMessage(error)));
  }
  if (revealResult) panel.revealResult?.();
}

function updateState(change: Partial<State>, options?: { revealResult: boolean }): void {
  state = { ...state, ...change };
  clearAlert("input");
  saveDraft();
  // Remove the share fragment, which encodes a stale state.
  if (location.hash) history.replaceState(null, "", location.pathname + location.search);
  render(options);
}

function saveDraft(): void {
  const wasSaved = isDraftSaved;
  isDraftSaved = draftStorage.save(state);
  if (isDraftSaved) clearAlert("storage");
  else if (wasSaved)
    showAlert("storage", "Session storage is full or blocked, so a reload will discard your text.");
}

/** Dismisses a pending undo toast, because undoing would discard this edit. */
function applyUserEdit(change: Partial<State>, options = { revealResult: true }): void {
  clearToast();
  updateState(change, options);
}

async function loadStateFromUrl(): Promise<void> {
  const savedState = isDraftSaved ? draftStorage.load() : state;
  clearAlert("input");
  try {
    if (location.hash) state = await decodeFragment(location.hash);
    const isDifferent = savedState && JSON.stringify(savedState) !== JSON.stringify(state);
    if (location.hash && isDifferent)
      showToast("The link replaced your text.", () => updateState(savedState));
  } catch (error) {
    showAlert("input", getErrorMessage(error));
  }
  render();
}

/** The page is rendered and editable while the wasm downloads. */
async function initWasm(): Promise<void> {
  try {
    await loadWasm(wasmUrl);
  } catch (error) {
    setChildren(getElement("engine"), "WebAssembly failed to load");
    return showAlert(
      "wasm",
      `The WebAssembly module failed to load, so nothing can be checked. Reload to try again. (${getErrorMessage(error)})`,
    );
  }
  isWasmLoaded = true;
  setChildren(getElement("engine"), "WebAssembly loaded");
  render();
}

initFocusRecovery();
initThemeButton();
initShareButton(() => state);
addEventListener("hashchange", loadStateFromUrl);
// By default, a file dropped outside an editor navigates away from the page.
for (const type of ["dragover", "drop"] as const) {
  addEventListener(type, (event) => event.dataTransfer?.types.includes("Files") && event.preventDefault());
}
loadStateFromUrl().then(initWasm);
