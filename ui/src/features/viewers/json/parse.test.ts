// JSON keeps its values as typed, and a fault is named with its place.
import { expect, test } from "vitest";
import { parseJson, unquote } from "./parse";

test("long ids, NaN, trailing zeros and repeated keys stay", () => {
  expect(parseJson('{"a": 9007199254740993, "a": [NaN, 1.50, "x\\"]", {}]}')).toEqual({
    keys: ['"a"', '"a"'],
    values: ["9007199254740993", { keys: null, values: ["NaN", "1.50", '"x\\"]"', { keys: [], values: [] }] }],
  });
  expect(unquote('"\\u00b5m"')).toBe("µm");
});

test("values in a row read as a list", () => {
  expect(parseJson("[1]\n[2]\n")).toEqual(parseJson("[[1], [2]]"));
});

test.each([
  ['{"a": 1,\n "b" 2}', "a colon should come at line 2, column 6"],
  ["{'a': 1}", "double quotes"],
  ['[1, "ab', "ends too early"],
  ["[1,]", "a value should come"],
  ["[".repeat(100_000), "nested more than 200"],
])("fault %# is named", (text, cause) => expect(() => parseJson(text)).toThrow(cause));
