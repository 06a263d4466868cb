// Tells typing from an input method's own keys.

/** WebKit ends a composition before it sends the Enter that confirmed it, and marks that key only by its code. */
export const isComposing = (event: Pick<KeyboardEvent, "isComposing" | "keyCode">): boolean =>
  event.isComposing || event.keyCode === 229;

/**
 * Keeps the Enter that confirms a candidate, and the Escape that drops one, from every field, form and dialog.
 * Call it before any other listener is added.
 */
export function leaveKeysToInputMethod() {
  function onKey(event: KeyboardEvent) {
    if (!isComposing(event) || (event.key !== "Enter" && event.key !== "Escape")) return;
    event.stopImmediatePropagation();
    // Once the composition is over, the key would submit a form or close a dialog.
    if (!event.isComposing) event.preventDefault();
  }
  addEventListener("keydown", onKey, { capture: true });
}
