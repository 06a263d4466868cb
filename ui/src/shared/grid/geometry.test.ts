// Every row can be reached, however many there are.
import { expect, test } from "vitest";
import { rowAt, scrollTopOf, travelOf } from "./geometry";

test.each([0, 3, 100, 5_000_000, 2_000_000_000])("the scrollbar spans %i rows", (rows) => {
  const travel = travelOf(rows, 500);
  expect(travel.pixels).toBeLessThan(2 ** 24);
  expect(rowAt(0, travel)).toBe(0);
  expect(rowAt(travel.pixels, travel) + travel.fit).toBe(Math.max(rows, travel.fit));
  const middle = Math.floor(travel.lastTop / 2);
  expect(rowAt(scrollTopOf(middle, travel), travel)).toBeCloseTo(middle);
});
