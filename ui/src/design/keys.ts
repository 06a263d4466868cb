// Tells typing from an input method's own keys.

/** WebKit ends a composition before it sends the Enter that confirmed it, and marks that key only by its code. */
export const isComposing = (event: Pick<KeyboardEvent, "isComposing" | "keyCode">): boolean =>
  event.isComposing || event.keyCode === 229;

/** For a form's `onKeyDown`: the Enter that confirms a candidate must not submit it. */
export function ignoreComposingEnter({ nativeEvent: event }: { nativeEvent: KeyboardEvent }) {
  if (event.key === "Enter" && !event.isComposing && isComposing(event)) event.preventDefault();
}
