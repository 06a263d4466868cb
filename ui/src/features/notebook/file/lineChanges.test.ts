// The lines that differ.
import { expect, test } from "vitest";
import { lineChanges } from "./lineChanges";

const SIGNS = { same: "", removed: "-", added: "+" };

test.each([
  ["a b c d e", "a x c e f", "a -b +x c -d e +f"],
  ["a a", "a a a", "a a +a"],
  [null, "a", "+a"],
  ["a", null, "-a"],
])("from %s to %s", (old, now, expected) => {
  const changes = lineChanges(old?.replaceAll(" ", "\n") ?? null, now?.replaceAll(" ", "\n") ?? null);
  expect(changes.map(({ type, text }) => SIGNS[type] + text).join(" ")).toBe(expected);
});
