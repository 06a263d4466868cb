// Arrow-key navigation within a list of buttons.
import type { KeyboardEvent } from "react";

const VERTICAL_KEYS = ["ArrowUp", "ArrowDown"] as const;
export const HORIZONTAL_KEYS = ["ArrowLeft", "ArrowRight"] as const;

/** Makes an `onKeyDown` handler for the container of the elements that match the selector `items`. */
export const arrowKeyNavigation =
  (items: string, [back, forward]: readonly [string, string] = VERTICAL_KEYS) =>
  (event: KeyboardEvent) => {
    const elements = [...event.currentTarget.querySelectorAll<HTMLElement>(items)];
    const index = elements.findIndex((item) => item === event.target);
    const targets: Partial<Record<string, number>> = {
      [back]: index - 1,
      [forward]: index + 1,
      Home: 0,
      End: elements.length - 1,
    };
    const to = targets[event.key];
    if (index < 0 || to === undefined) return;
    event.preventDefault();
    elements[to]?.focus();
  };
