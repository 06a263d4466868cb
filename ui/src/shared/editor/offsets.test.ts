// Offsets on both sides of characters that take two units.
import { expect, test } from "vitest";
import { toCodePoints, toUnits } from "./offsets";

test.each([
  ["abc", 2, 2],
  ["µ = 1", 1, 1],
  ["'🧪'; x", 3, 2],
  ["𝛼𝛽.re", 7, 5],
])("%s at unit %i is at code point %i", (text, units, points) => {
  expect(toCodePoints(text, units)).toBe(points);
  expect(toUnits(text, points)).toBe(units);
});

test("an offset past the end stops there", () => expect(toUnits("🧪", 9)).toBe(2));
