// Which key is which shortcut, and that no shortcut is taken twice.
// @vitest-environment happy-dom
import { closeBracketsKeymap, completionKeymap } from "@codemirror/autocomplete";
import { defaultKeymap, historyKeymap } from "@codemirror/commands";
import { searchKeymap } from "@codemirror/search";
import { expect, test } from "vitest";
import { notebookKeys } from "@/features/notebook/keys";
import { commands } from "./list";
import { shortcutOf } from "./shortcuts";

const NONE = { ctrlKey: false, metaKey: false, altKey: false, shiftKey: false };

test.each([
  ["Russian", { key: "л", code: "KeyK", ctrlKey: true }, false, "Mod+K"],
  ["Dvorak", { key: "k", code: "KeyV", ctrlKey: true }, false, "Mod+K"],
  ["French digits", { key: "&", code: "Digit1", ctrlKey: true }, false, "Mod+1"],
  ["German =", { key: "=", code: "Digit0", ctrlKey: true, shiftKey: true }, false, "Mod+="],
  ["AltGr+Q types @", { key: "@", code: "KeyQ", ctrlKey: true, altKey: true }, false, null],
  ["macOS", { key: "f", code: "KeyF", metaKey: true, shiftKey: true }, true, "Mod+Shift+F"],
  ["macOS's Ctrl+K cuts a line", { key: "k", code: "KeyK", ctrlKey: true }, true, null],
])("%s", (_, press, isMac, shortcut) => expect(shortcutOf({ ...NONE, ...press }, isMac)).toBe(shortcut));

test("no shortcut belongs to two commands, or to an editor", () => {
  const plain = (keys: string) =>
    keys
      .toLowerCase()
      .replace(/ctrl|cmd/, "mod")
      .split(/[-+](?=.)/)
      .toSorted()
      .join(" ");
  const editors = [defaultKeymap, historyKeymap, searchKeymap, completionKeymap, closeBracketsKeymap].flat();
  const theirs = [
    // The Ctrl keys that only macOS has are not Mod there.
    ...editors.flatMap(({ key, linux, win, mac }) => [key, linux, win, mac?.includes("Ctrl") ? undefined : mac]),
    ...notebookKeys().flatMap(({ keys }) => keys),
  ].flatMap((keys) => (keys === undefined ? [] : [plain(keys)]));
  const ours = commands().flatMap(({ shortcuts }) => shortcuts.map(plain));
  expect(theirs).toContain(plain("Mod+Shift+K"));
  expect(ours.filter((shortcut, index) => theirs.includes(shortcut) || ours.indexOf(shortcut) !== index)).toEqual([]);
});
