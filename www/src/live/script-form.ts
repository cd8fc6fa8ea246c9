// The form for the scripted model's replies.

import { h, setChildren } from "../dom.ts";
import { createIcon } from "../icons.ts";
import { MAX_REPLIES, type Reply } from "../state/state.ts";
import { createButton, createSelect } from "../widgets.ts";

const KIND_LABELS: Record<Reply["kind"], string> = {
  call: "calls the tool",
  cut: "hits the token limit",
  text: "answers in text",
  outage: "fails with a 503",
};

export interface ScriptForm {
  element: HTMLElement;
  render(script: readonly Reply[]): void;
}

export function createScriptForm(onChange: (script: Reply[]) => void): ScriptForm {
  let currentScript: readonly Reply[] = [];
  const list = h("ol.replies");
  const addButton = createButton("plus", "Add a reply", () => {
    onChange([...currentScript, { kind: "call", text: "" }]);
    list.lastElementChild?.querySelector("textarea")?.focus();
  });

  function createRow({ kind, text }: Reply, index: number): HTMLElement {
    const name = `Reply ${index + 1}`;
    // The row already displays the edit, and re-rendering it would lose the focus.
    const onEdit = (): void => {
      const script = currentScript.with(index, {
        kind: kindSelect.value as Reply["kind"],
        text: textarea.value,
      });
      currentScript = script;
      textarea.hidden = kindSelect.value === "outage";
      onChange(script);
    };
    const kindSelect = Object.assign(createSelect(KIND_LABELS, onEdit), {
      value: kind,
      ariaLabel: `What reply ${index + 1} does`,
    });
    const textarea = h("textarea", {
      value: text,
      ariaLabel: name,
      spellcheck: false,
      hidden: kind === "outage",
      oninput: onEdit,
    });
    const removeButton = h(
      "button.button.quiet",
      { type: "button", ariaLabel: `Remove reply ${index + 1}` },
      createIcon("cross"),
    );
    removeButton.onclick = () => {
      onChange(currentScript.toSpliced(index, 1));
      addButton.focus();
    };
    return h("li", {}, h("div", {}, h("span.hint", {}, name), kindSelect, removeButton), textarea);
  }

  return {
    element: h(
      "div.form",
      {},
      h(
        "p.hint",
        {},
        "This is not a real model. It returns these replies in order, and ignores the request.",
      ),
      list,
      addButton,
    ),
    render(script) {
      addButton.disabled = script.length >= MAX_REPLIES;
      if (script === currentScript) return;
      currentScript = script;
      setChildren(list, script.map(createRow));
    },
  };
}
