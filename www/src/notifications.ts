import { getElement, h, setChildren } from "./dom.ts";
import { createIcon } from "./icons.ts";

const TOAST_DURATION_MS = 6000;
let toastTimer: number | undefined;

/** An `"input"` alert is about a file, a link or the size of the text, and is cleared by the next change. */
type AlertCause = "input" | "storage" | "wasm";
const alertByCause = new Map<AlertCause, HTMLElement>();

function createDismissButton(onclick: () => void): HTMLElement {
  return h("button.button.quiet", { type: "button", ariaLabel: "Dismiss", onclick }, createIcon("cross"));
}

/** Shows a transient message. With `undo`, it stays until it is dismissed, replaced or cleared by an edit. */
export function showToast(message: string, undo?: () => void): void {
  const region = getElement("toast");
  const actions = undo && [
    h(
      "button.undo",
      {
        type: "button",
        onclick: () => {
          clearToast();
          undo();
        },
      },
      "Undo",
    ),
    createDismissButton(clearToast),
  ];
  clearToast();
  setChildren(region, h("div", {}, message, actions));
  if (!undo) toastTimer = window.setTimeout(clearToast, TOAST_DURATION_MS);
}

export function clearToast(): void {
  clearTimeout(toastTimer);
  setChildren(getElement("toast"));
}

/** Shows an error message until it is dismissed, or `cause` is cleared. */
export function showAlert(cause: AlertCause, message: string): void {
  const alert = h(
    "div.alert",
    {},
    h("p", {}, message),
    createDismissButton(() => clearAlert(cause)),
  );
  clearAlert(cause);
  alertByCause.set(cause, alert);
  getElement("alert").append(alert);
  alert.scrollIntoView({ block: "nearest" });
}

export function clearAlert(cause: AlertCause): void {
  alertByCause.get(cause)?.remove();
  alertByCause.delete(cause);
}

export async function copyToClipboard(
  text: string,
  successMessage: string,
  failureMessage = "The browser did not allow copying.",
): Promise<void> {
  try {
    await navigator.clipboard.writeText(text);
    showToast(successMessage);
  } catch {
    showToast(failureMessage);
  }
}
