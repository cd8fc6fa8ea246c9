// Storage may be blocked or over quota. The page then works, but loses its state on reload.

import { parseState, type State } from "./state.ts";

const DRAFT_KEY = "toolgate.draft.v1";
const THEME_KEY = "toolgate.theme";

function ignoreErrors<T>(action: () => T): T | undefined {
  try {
    return action();
  } catch {
    return undefined;
  }
}

/** Pasted text may be confidential, so it is in `sessionStorage`: it survives a reload, but not closing the tab. */
export const draftStorage = {
  load: (): State | undefined => ignoreErrors(() => parseState(sessionStorage.getItem(DRAFT_KEY) ?? "")),
  /** Returns whether `state` was saved. If not, the older draft is removed, so that a reload cannot restore it. */
  save(state: State): boolean {
    try {
      sessionStorage.setItem(DRAFT_KEY, JSON.stringify(state));
      return true;
    } catch {
      ignoreErrors(() => sessionStorage.removeItem(DRAFT_KEY));
      return false;
    }
  },
};

export const themeStorage = {
  load: (): string | null | undefined => ignoreErrors(() => localStorage.getItem(THEME_KEY)),
  save: (name: string): void => ignoreErrors(() => localStorage.setItem(THEME_KEY, name)),
};
