// What is copied is what was typed, and never a formula.
import { expect, test } from "vitest";
import { asHtml, asText } from "./clipboard";

test.each(["=1+1", "+A1", "-2+3", "@SUM(A1)", " =A1"])("%j stays text", (text) => {
  expect(asText([[text]])).toBe(`'${text}`);
  expect(asHtml([[text]])).toContain(`>'${text}<`);
});

test("numbers, ids and strands are unchanged", () => {
  const row = ["-1.5", "-0,25", "+3e-4", "007", "9007199254740993", "-", "+", ""];
  expect(asText([row, row])).toBe(`${row.join("\t")}\n${row.join("\t")}`);
});

test("a value stays in its cell", () => {
  expect(asText([["a\t=b", 'c\n"d"']])).toBe('"a\t=b"\t"c\n""d"""');
  expect(asHtml([["</td>&"]])).toContain(">&lt;/td>&amp;<");
});

test("only plain numbers are left for the spreadsheet to read", () => {
  const isText = (text: string) => asHtml([[text]]).includes("mso-number-format");
  expect(["007", "SEPT2", "9007199254740993", "0.5", "12"].map(isText)).toEqual([true, true, true, false, false]);
});
