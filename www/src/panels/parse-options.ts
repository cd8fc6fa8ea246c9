// The options under the model output editor.

import { h, setChildren } from "../dom.ts";
import { formatTargetName } from "../providers.ts";
import type { State, UpdateState } from "../state/state.ts";
import { createField, createSelect } from "../widgets.ts";

export interface ParseOptionsForm {
  element: HTMLElement;
  render(state: State, isResponse: boolean): void;
}

export function createParseOptionsForm(updateState: UpdateState): ParseOptionsForm {
  const finishReasonSelect = createSelect(
    { "": "unknown", stop: "stop", length: "length", content_filter: "content_filter" },
    (finishReason) => updateState({ finishReason }),
  );
  const textCallsSelect = createSelect({ reject: "reject", accept: "accept" }, (value) =>
    updateState({ textCalls: value === "accept" }),
  );
  const schemaSelect = createSelect({ original: "the original", converted: "" }, (value) =>
    updateState({ converted: value === "converted" }),
  );
  const unknownKeysSelect = createSelect(
    { reject: "reject", strip: "strip", allow: "allow" },
    (unknownKeys) => updateState({ unknownKeys }),
  );
  const repairSelect = createSelect({ on: "on", off: "off" }, (value) =>
    updateState({ repair: value === "on" }),
  );
  const finishReasonField = createField("Finish reason", finishReasonSelect);
  const textCallsField = createField("Calls written as text", textCallsSelect);

  return {
    element: h(
      "div.options",
      {},
      finishReasonField,
      textCallsField,
      createField("Written for", schemaSelect),
      createField("Unknown keys", unknownKeysSelect),
      createField("Repairs", repairSelect),
    ),
    render(state, isResponse) {
      // A response has its own finish reason.
      finishReasonField.hidden = isResponse;
      textCallsField.hidden = !isResponse;
      finishReasonSelect.value = state.finishReason;
      textCallsSelect.value = state.textCalls ? "accept" : "reject";
      schemaSelect.value = state.converted ? "converted" : "original";
      unknownKeysSelect.value = state.unknownKeys;
      repairSelect.value = state.repair ? "on" : "off";
      setChildren(schemaSelect.lastElementChild as Element, formatTargetName(state));
    },
  };
}
