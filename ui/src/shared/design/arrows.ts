// Lets the arrow keys walk a list of buttons.
import type { KeyboardEvent } from "react";

const DOWNWARDS = ["ArrowUp", "ArrowDown"];
export const SIDEWAYS = ["ArrowLeft", "ArrowRight"];

/** For the `onKeyDown` of what holds the `items`, a selector. Home and End go to the first and the last. */
export const walkByArrows =
  (items: string, [back, forward] = DOWNWARDS) =>
  (event: KeyboardEvent) => {
    const all = [...event.currentTarget.querySelectorAll<HTMLElement>(items)];
    const now = all.findIndex((item) => item === event.target);
    const to = [now - 1, now + 1, 0, all.length - 1][[back, forward, "Home", "End"].indexOf(event.key)];
    if (now < 0 || to === undefined) return;
    event.preventDefault();
    all[to]?.focus();
  };
