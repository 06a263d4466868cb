// Marks a region of a figure with the arrow keys.
import type { Region } from "@/shared/api/bindings";

/** How many key presses cross the figure in each direction. */
const STEPS = 20;
const MIDDLE: Region = { x: 0.4, y: 0.4, width: 0.2, height: 0.2 };
const ARROWS: Partial<Record<string, [number, number]>> = {
  ArrowLeft: [-1, 0],
  ArrowRight: [1, 0],
  ArrowUp: [0, -1],
  ArrowDown: [0, 1],
};

const stepped = (fraction: number, by: number, min: number, max: number) =>
  Math.min(Math.max(Math.round(fraction * STEPS + by) / STEPS, min), max);

/** The first arrow marks the middle. The next ones move the mark, or with Shift its lower right corner. */
export function regionAfter({ key, shiftKey }: Pick<KeyboardEvent, "key" | "shiftKey">, region: Region | undefined) {
  if (key === "Delete" || key === "Backspace") return undefined;
  const arrow = ARROWS[key];
  if (!arrow) return region;
  if (!region) return MIDDLE;
  const [across, down] = arrow;
  const { x, y, width, height } = region;
  return shiftKey
    ? { x, y, width: stepped(width, across, 1 / STEPS, 1 - x), height: stepped(height, down, 1 / STEPS, 1 - y) }
    : { x: stepped(x, across, 0, 1 - width), y: stepped(y, down, 0, 1 - height), width, height };
}
