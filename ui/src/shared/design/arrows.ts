// Arrow-key navigation within a list of buttons.
import type { KeyboardEvent } from "react";

const DOWNWARDS = ["ArrowUp", "ArrowDown"] as const;
export const SIDEWAYS = ["ArrowLeft", "ArrowRight"] as const;

/** Makes an `onKeyDown` handler for the container of the elements that match the selector `items`. */
export const walkByArrows =
  (items: string, [back, forward]: readonly [string, string] = DOWNWARDS) =>
  (event: KeyboardEvent) => {
    const all = [...event.currentTarget.querySelectorAll<HTMLElement>(items)];
    const now = all.findIndex((item) => item === event.target);
    const targets: Partial<Record<string, number>> = {
      [back]: now - 1,
      [forward]: now + 1,
      Home: 0,
      End: all.length - 1,
    };
    const to = targets[event.key];
    if (now < 0 || to === undefined) return;
    event.preventDefault();
    all[to]?.focus();
  };
