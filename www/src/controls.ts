// The controls around the panels: tabs, presets, the theme toggle and the share button.

import { getElement, h, setChildren } from "./dom.ts";
import { getErrorMessage } from "./format.ts";
import { createIcon } from "./icons.ts";
import { clearAlert, copyToClipboard, showAlert, showToast } from "./notifications.ts";
import { encodeFragment } from "./state/link.ts";
import { INITIAL_STATE, PRESETS, type Preset } from "./state/presets.ts";
import { type State, TABS, type Tab, type UpdateState } from "./state/state.ts";
import { themeStorage } from "./state/storage.ts";

/** The approximate URL length at which chat and email clients start to truncate links. */
const LONG_URL_LENGTH = 8000;

export function createTabs(updateState: UpdateState): (state: State) => void {
  const buttons = TABS.map((tab, index) => {
    const button = getElement(`tab-${tab}`);
    button.onclick = () => updateState({ tab });
    button.onkeydown = (event) => {
      const targetIndex = { ArrowLeft: index - 1, ArrowRight: (index + 1) % TABS.length, Home: 0, End: -1 }[
        event.key
      ];
      if (targetIndex === undefined) return;
      event.preventDefault();
      buttons.at(targetIndex)?.focus();
      buttons.at(targetIndex)?.click();
    };
    return button;
  });
  return (state) => {
    for (const tab of TABS) {
      const isSelected = tab === state.tab;
      Object.assign(getElement(`tab-${tab}`), {
        ariaSelected: `${isSelected}`,
        tabIndex: isSelected ? 0 : -1,
      });
      getElement(tab).hidden = !isSelected;
    }
  };
}

export function createPresetList(getState: () => State, updateState: UpdateState): (state: State) => void {
  const applyPreset = ({ name, state }: Preset): void => {
    const previousState = getState();
    const keys = Object.keys(state) as (keyof State)[];
    updateState(state, { revealResult: true });
    if (keys.some((key) => isUserEdited(previousState, key)))
      showToast(`“${name}” replaced your text.`, () => updateState(previousState));
  };
  let rendered: { tab: Tab; chips: [Preset, HTMLElement][] } | undefined;
  return (state) => {
    if (rendered?.tab !== state.tab) {
      const createChip = (preset: Preset) =>
        h("button.chip", { type: "button", onclick: () => applyPreset(preset) }, preset.name);
      rendered = { tab: state.tab, chips: PRESETS[state.tab].map((preset) => [preset, createChip(preset)]) };
      setChildren(
        getElement("presets"),
        h("span.hint", {}, "Examples"),
        rendered.chips.map(([, element]) => element),
      );
    }
    for (const [preset, element] of rendered.chips) {
      const keys = Object.keys(preset.state) as (keyof State)[];
      element.ariaPressed = `${keys.every((key) => isFieldEqual(preset.state, state, key))}`;
    }
  };
}

function isFieldEqual(preset: Partial<State>, state: State, key: keyof State): boolean {
  return key === "script"
    ? JSON.stringify(preset.script) === JSON.stringify(state.script)
    : preset[key] === state[key];
}

/** Whether `state[key]` is text that no preset can restore. */
function isUserEdited(state: State, key: keyof State): boolean {
  const presetStates = [
    INITIAL_STATE,
    ...Object.values(PRESETS).flatMap((list) => list.map((preset) => preset.state)),
  ];
  return (
    ["tools", "output", "prompt", "script"].includes(key) &&
    !presetStates.some((presetState) => isFieldEqual(presetState, state, key))
  );
}

export function initThemeButton(): void {
  const button = getElement("theme");
  const darkSchemeQuery = matchMedia("(prefers-color-scheme: dark)");
  let selectedTheme = themeStorage.load();
  const isDark = (): boolean => (selectedTheme ? selectedTheme === "dark" : darkSchemeQuery.matches);
  const renderTheme = (): void => {
    document.documentElement.style.colorScheme = isDark() ? "dark" : "light";
    button.ariaPressed = `${isDark()}`;
  };
  button.onclick = () => {
    selectedTheme = isDark() ? "light" : "dark";
    themeStorage.save(selectedTheme);
    renderTheme();
  };
  darkSchemeQuery.onchange = renderTheme;
  button.ariaLabel = button.title = "Dark theme";
  setChildren(button, createIcon("moon"));
  renderTheme();
}

export function initShareButton(getState: () => State): void {
  const button = getElement("share");
  setChildren(button, createIcon("link"), "Share");
  button.onclick = async () => {
    try {
      history.replaceState(null, "", await encodeFragment(getState()));
    } catch (error) {
      return showAlert("input", getErrorMessage(error));
    }
    clearAlert("input");
    const lengthWarning =
      location.href.length > LONG_URL_LENGTH ? " It is long, and some programs may truncate it." : "";
    await copyToClipboard(
      location.href,
      `Link copied. It contains your text, but no API key.${lengthWarning}`,
      `The link is in the address bar.${lengthWarning}`,
    );
  };
}
