// An output's table as the grid holds it.
import { expect, test } from "vitest";
import { gridTable, shownVariable } from "./gridTable";

const cell = (text: string, colSpan = 1, rowSpan = 1) => ({ text, header: false, colSpan, rowSpan });

test("spanning cells are repeated, and heading rows are joined", () => {
  const head = [
    [cell(""), cell("mass", 2)],
    [cell("site"), cell("n"), cell("mean")],
  ];
  const body = [
    [cell("north", 1, 2), cell("3"), cell("1.5")],
    [cell("4"), cell("NaN")],
  ];
  expect(gridTable({ head, body, note: "" })).toEqual({
    columns: [
      { name: "site", type: "text" },
      { name: "mass n", type: "integer" },
      { name: "mass mean", type: "number" },
    ],
    rows: [
      ["north", "3", "1.5"],
      ["north", "4", "NaN"],
    ],
  });
});

test.each([
  ["x = 1\nresults\n", "results"],
  ["results.head(3)", "results"],
  ["head(my.results, n = 3)", "my.results"],
  ["results.describe()", undefined],
  ["results[results.p < 1]", undefined],
])("%j shows %j", (code, name) => expect(shownVariable(code)).toBe(name));
