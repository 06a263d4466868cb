// Jupyter's keyboard shortcuts, and the matching of key presses to them.
import { strings } from "./strings";

export type Action = keyof typeof strings.keys;

/** Each action's alternative shortcuts. A space separates successive presses, and Ctrl also stands for ⌘. */
const KEYS: Record<Action, string[]> = {
  edit: ["Enter"],
  leave: ["Esc"],
  runAndAdvance: ["Shift+Enter"],
  run: ["Ctrl+Enter"],
  runAndInsert: ["Alt+Enter"],
  previous: ["↑", "K"],
  next: ["↓", "J"],
  insertAbove: ["A"],
  insertBelow: ["B"],
  delete: ["D D"],
  restore: ["Z"],
  cut: ["X"],
  copy: ["C"],
  paste: ["V"],
  toNote: ["M"],
  toCode: ["Y"],
  merge: ["Shift+M"],
  split: ["Ctrl+Shift+-"],
  interrupt: ["I I"],
  restart: ["0 0"],
  fold: ["O"],
};

const ACTIONS = Object.keys(KEYS) as Action[];

/** For a sheet of shortcuts. Single letters work on a selected cell that is not being edited. */
export const notebookKeys = (): { keys: string[]; label: string }[] =>
  ACTIONS.map((action) => ({ keys: KEYS[action], label: strings.keys[action] }));

const NAMES: Partial<Record<string, string>> = { ArrowUp: "↑", ArrowDown: "↓", Escape: "Esc" };
const SEQUENCE_MS = 1000;

type Press = Pick<
  KeyboardEvent,
  "key" | "code" | "ctrlKey" | "metaKey" | "altKey" | "shiftKey" | "repeat" | "timeStamp"
>;

function nameOf({ key, code, ctrlKey, metaKey, altKey, shiftKey }: Press): string {
  // Use the physical key with an input method, or on a layout without Latin letters.
  const physicalKey = /^(?:[ -~]|Enter)$/.test(key) ? undefined : /^(?:Key|Digit)(.)$/.exec(code)?.[1];
  const name = physicalKey ?? NAMES[key] ?? (key.length === 1 ? key.toUpperCase() : key);
  // Some layouts need Shift for a digit.
  const shift = shiftKey && !/\d/.test(name);
  return [(ctrlKey || metaKey) && "Ctrl", altKey && "Alt", shift && "Shift", name].filter(Boolean).join("+");
}

/** Gives the action that each press completes, if any. */
export function keyReader(): (press: Press) => Action | undefined {
  let last: { name: string; at: number } | undefined;
  return (press) => {
    const name = nameOf(press);
    const twice = last?.name === name && press.timeStamp - last.at < SEQUENCE_MS;
    const action = ACTIONS.find(
      (candidate) => KEYS[candidate].includes(name) || (twice && KEYS[candidate].includes(`${name} ${name}`)),
    );
    last = action ? undefined : { name, at: press.timeStamp };
    // A key that is held down must not delete one cell after another.
    return press.repeat && action !== "previous" && action !== "next" ? undefined : action;
  };
}
