// The table viewer's words.
import type { Filter } from "@/shared/api/bindings";
import { count } from "../strings";

const tests = {
  contains: "contains",
  equals: "is",
  differs: "is not",
  at_least: "≥",
  at_most: "≤",
  missing: "is missing",
  present: "is not missing",
};

export const strings = {
  search: "Search",
  sheet: "Sheet",
  columns: "Summarise and filter",
  column: "Column",
  close: "Close",
  sortBy: (name: string) => `Sort by ${name}`,
  summarise: (name: string) => `Summarise and filter ${name}`,
  test: "Test",
  tests,
  value: "Value",
  filter: "Filter",
  describe: (name: string, { test, value }: Filter) => `${name} ${tests[test]} ${value}`.trim(),
  removeFilter: (filter: string) => `Remove the filter: ${filter}`,
  sorting: "Sorting",
  summarising: "Summarising",
  facts: { missing: "Missing", distinct: "Distinct", min: "Least", max: "Most", mean: "Mean", sd: "SD" },
  basis: (rows: number, isWhole: boolean) => `Of ${isWhole ? "all" : "the first"} ${count(rows, "row")}, unfiltered`,
  reading: "Change how this file is read",
  readingWhy: "The agent is told the same.",
  nothingGuessed: "This kind of file names its own columns, so there is nothing to correct.",
  separator: "Separator",
  separators: { ",": "Comma", ";": "Semicolon", "\t": "Tab", "|": "Bar", ":": "Colon", whitespace: "Spaces" },
  decimal: "Decimal mark",
  decimals: { ".": "Point", ",": "Comma" },
  encoding: "Encoding",
  skip: "Rows to skip",
  header: "First row",
  headers: { true: "Names", false: "Data" },
  guess: "Guess",
  guessAgain: "Guess everything again",
  olderText: "The file has changed since this version, which is shown as text. Restore it to see it as a table.",
};
