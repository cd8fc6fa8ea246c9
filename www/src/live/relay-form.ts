// The form for a relay. Its values are stored only in its elements, never in a link or a draft.

import { h } from "../dom.ts";
import { createField, createSelect } from "../widgets.ts";

export type TokenLimitField = "max_tokens" | "max_completion_tokens";

export interface RelaySettings {
  baseUrl: string;
  apiKey: string;
  models: string[];
  tokenLimitField: TokenLimitField;
}

export interface RelayForm {
  element: HTMLElement;
  getSettings(): RelaySettings;
}

export function createRelayForm(onChange: () => void): RelayForm {
  const properties = {
    autocomplete: "off",
    autocapitalize: "off",
    spellcheck: false,
    oninput: onChange,
  } as const;
  const baseUrlInput = h("input", { ...properties, type: "url", placeholder: "https://relay.example/v1" });
  const apiKeyInput = h("input", { ...properties, type: "password" });
  const modelsInput = h("input", { ...properties, placeholder: "first-choice, fallback" });
  const tokenLimitSelect = createSelect<TokenLimitField>(
    { max_tokens: "max_tokens", max_completion_tokens: "max_completion_tokens" },
    onChange,
  );
  return {
    element: h(
      "div.form",
      { hidden: true },
      createField("Base URL", baseUrlInput),
      createField("API key", apiKeyInput),
      createField("Models, in order", modelsInput),
      createField("Token limit parameter", tokenLimitSelect),
      h(
        "p.hint",
        {},
        "This page sends the prompt and the tools directly to that URL. The API key is never stored or put in a link.",
      ),
    ),
    getSettings: () => ({
      baseUrl: baseUrlInput.value,
      apiKey: apiKeyInput.value.trim(),
      models: [...new Set(modelsInput.value.split(/[\s,]+/).filter(Boolean))],
      tokenLimitField: tokenLimitSelect.value as TokenLimitField,
    }),
  };
}
