/**
 * Browsers move the focus to the body when the focused element is removed, moved, hidden or disabled. This returns
 * it to that element, or else to its card, the previously focused element or the main region.
 */
export function initFocusRecovery(): void {
  let candidates: (EventTarget | null)[] = [];
  addEventListener("focusin", ({ target, relatedTarget }) => {
    if (!(target instanceof HTMLElement)) return;
    candidates = [target, target.closest(".card"), relatedTarget, document.querySelector("main")];
  });
  // A click elsewhere moves the focus deliberately.
  addEventListener("pointerdown", ({ target }) => {
    if (!document.activeElement?.contains(target as Node)) candidates = [];
  });
  new MutationObserver(() => {
    if (!isFocusable(document.activeElement)) candidates.find(isFocusable)?.focus({ preventScroll: true });
  }).observe(document.body, { subtree: true, childList: true, attributeFilter: ["hidden", "disabled"] });
}

function isFocusable(target: EventTarget | null): target is HTMLElement {
  return (
    target instanceof HTMLElement &&
    target.isConnected &&
    !target.matches("body, :disabled, [hidden], [hidden] *")
  );
}
