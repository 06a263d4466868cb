// Keeping the end of a log.
import { expect, test } from "vitest";
import { extended, MOST_CHARS } from "./tail";

const piece = (text: string, skipped = 0) => ({ text, skipped, next: 0 });
const begun = { text: "step 1\nste", isCut: false };

test("pieces join, and nothing new draws nothing anew", () => {
  expect(extended(begun, piece("p 2\n"))).toEqual({ text: "step 1\nstep 2\n", isCut: false });
  expect(extended(begun, piece(""))).toBe(begun);
});

test("what came before a gap is dropped", () => {
  expect(extended(begun, piece("step 90\n", 700))).toEqual({ text: "step 90\n", isCut: true });
});

test("a flood is cut at a line, unless it is one line", () => {
  const lines = extended(begun, piece("a line\n".repeat(MOST_CHARS)));
  expect(lines).toEqual({ text: "a line\n".repeat(Math.floor(MOST_CHARS / 7)), isCut: true });
  expect(extended(null, piece(`${"x".repeat(2 * MOST_CHARS)}\n`)).text).toHaveLength(MOST_CHARS);
});
