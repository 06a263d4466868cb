// Turns an output's table, with its spanning cells and several heading rows, into the grid's plain rows and columns.
import type { Column, ColumnType } from "@/shared/api/bindings";
import type { PlainTable, TableCell } from "./plainTable";

/** A span could otherwise ask for any amount of memory. */
const MAX_COLUMNS = 2000;
const NO_VALUE = /^(?:|NaN|NaT|None|<NA>|NA|null|\.\.\.|…|⋯|⋮)$/;

/** Repeats a spanning cell in each place that it covers. */
function unspanned(rows: TableCell[][]): string[][] {
  const places = rows.map((): string[] => []);
  rows.forEach((cells, top) => {
    let left = 0;
    for (const { text, colSpan, rowSpan } of cells) {
      while (places[top]?.[left] !== undefined) left++;
      const right = Math.min(left + colSpan, MAX_COLUMNS);
      for (const row of places.slice(top, top + rowSpan)) {
        for (let column = left; column < right; column++) row[column] = text;
      }
      left = right;
    }
  });
  return places;
}

function typeOf(values: string[]): ColumnType {
  const present = values.filter((value) => !NO_VALUE.test(value));
  if (present.length === 0 || present.some((value) => Number.isNaN(Number(value)))) return "text";
  return present.every((value) => /^-?\d+$/.test(value)) ? "integer" : "number";
}

export function gridTable({ head, body }: PlainTable): { columns: Column[]; rows: string[][] } {
  const headings = unspanned(head);
  const rows = unspanned(body);
  const length = [...headings, ...rows].reduce((most, row) => Math.max(most, row.length), 0);
  const columns = Array.from({ length }, (_, index) => ({
    name: headings.flatMap((row) => row[index] || []).join(" "),
    type: typeOf(rows.map((row) => row[index] ?? "")),
  }));
  return { columns, rows: rows.map((row) => Array.from({ length }, (_, index) => row[index] ?? "")) };
}

/** The variable that a cell ends by showing, whole or in part, as in `results` and `head(results, 3)`. */
export function shownVariable(code: string): string | undefined {
  const last = code.trimEnd().split("\n").at(-1) ?? "";
  const match =
    /^(?:head|tail|display)\(([\w.]+)(?:, *[\w= ]+)?\)$|^(\w+)\.(?:head|tail|sample)\([\w= ]*\)$|^([\w.]+)$/.exec(last);
  return match?.[1] ?? match?.[2] ?? match?.[3];
}
