// Every row can be reached, however many there are.
import { expect, test } from "vitest";
import { rowAt, scrollTopOf, scrollRangeOf } from "./geometry";

test.each([0, 3, 100, 5_000_000, 2_000_000_000])("the scrollbar spans %i rows", (rows) => {
  const travel = scrollRangeOf(rows, 500);
  expect(travel.pixels).toBeLessThan(2 ** 24);
  expect(rowAt(0, travel)).toBe(0);
  expect(rowAt(travel.pixels, travel) + travel.visibleRows).toBe(Math.max(rows, travel.visibleRows));
  const middle = Math.floor(travel.lastTop / 2);
  expect(rowAt(scrollTopOf(middle, travel), travel)).toBeCloseTo(middle);
});
