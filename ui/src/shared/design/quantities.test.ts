// Sizes and times at the edges of their units.
import { expect, test } from "vitest";
import { formatBytes, formatDuration } from "./quantities";

test("sizes", () => {
  expect([0, 999, 1500, 999_999, 42e6].map(formatBytes)).toEqual(["0 B", "999 B", "1.5 kB", "1.0 MB", "42 MB"]);
});

test("times", () => {
  expect([0, 12, 999.7, 59_990, 3_660_000].map(formatDuration)).toEqual([
    "<1 ms",
    "12 ms",
    "1.0 s",
    "1 min 0 s",
    "1 h 1 min",
  ]);
});
