// Which keys reach the shell on each system.
import { expect, test } from "vitest";
import { actionOf, withoutControlCharacters } from "./keys";

const press = (key: string, modifiers: string, code = `Key${key.toUpperCase()}`) => ({
  key,
  code,
  ctrlKey: modifiers.includes("ctrl"),
  metaKey: modifiers.includes("meta"),
  altKey: modifiers.includes("alt"),
  shiftKey: modifiers.includes("shift"),
});

test.each([
  ["Linux", press("c", "ctrl"), false, null],
  ["Linux", press("c", "ctrl"), true, "copy"],
  ["Linux", press("с", "ctrl shift", "KeyC"), true, "copy"],
  ["Linux", press("v", "ctrl"), false, null],
  ["Linux", press("V", "ctrl shift"), false, "paste"],
  ["Windows", press("v", "ctrl"), false, "paste"],
  ["Windows", press("v", "ctrl alt"), false, null],
  ["Macintosh", press("c", "ctrl"), true, null],
  ["Macintosh", press("y", "meta shift"), false, "screenReader"],
])("on %s, %j with a selection (%s) does %s", (system, event, hasSelection, expected) => {
  expect(actionOf(event, hasSelection, system)).toBe(expected);
});

test("pasted text keeps its tabs and lines, and no other control character", () => {
  expect(withoutControlCharacters("a\tb\r\n\x1b[201~\x03\x9bé")).toBe("a\tb\r\n[201~é");
});
