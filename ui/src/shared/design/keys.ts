// Separates ordinary key presses from those that belong to an input method (IME).

/** WebKit ends a composition before it sends the confirming Enter, which only its key code 229 identifies. */
export const isComposing = (event: Pick<KeyboardEvent, "isComposing" | "keyCode">): boolean =>
  event.isComposing || event.keyCode === 229;

/**
 * Stops the Enter that confirms an IME candidate, and the Escape that cancels one, from reaching fields and dialogs.
 * Call it before any other listener is added.
 */
export function suppressImeKeys() {
  function onKey(event: KeyboardEvent) {
    if (!isComposing(event) || (event.key !== "Enter" && event.key !== "Escape")) return;
    event.stopImmediatePropagation();
    // Once the composition is over, the key would submit a form or close a dialog.
    if (!event.isComposing) event.preventDefault();
  }
  addEventListener("keydown", onKey, { capture: true });
}
