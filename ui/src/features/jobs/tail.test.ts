// Keeping the end of a log.
import { expect, test } from "vitest";
import { appendToTail, MAX_CHARS } from "./tail";

const piece = (text: string, skipped = 0) => ({ text, skipped, next: 0 });
const begun = { text: "step 1\nste", isCut: false };

test("pieces join, and nothing new draws nothing anew", () => {
  expect(appendToTail(begun, piece("p 2\n"))).toEqual({ text: "step 1\nstep 2\n", isCut: false });
  expect(appendToTail(begun, piece(""))).toBe(begun);
});

test("what came before a gap is dropped", () => {
  expect(appendToTail(begun, piece("step 90\n", 700))).toEqual({ text: "step 90\n", isCut: true });
});

test("a flood is cut at a line, unless it is one line", () => {
  const lines = appendToTail(begun, piece("a line\n".repeat(MAX_CHARS)));
  expect(lines).toEqual({ text: "a line\n".repeat(Math.floor(MAX_CHARS / 7)), isCut: true });
  expect(appendToTail(null, piece(`${"x".repeat(2 * MAX_CHARS)}\n`)).text).toHaveLength(MAX_CHARS);
});
