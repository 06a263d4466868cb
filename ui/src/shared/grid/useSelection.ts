// Selects a block of cells with the pointer or the keyboard, and copies it.
import { useEffect, useRef, useState, type KeyboardEvent, type MouseEvent } from "react";
import type { Column } from "@/shared/api/bindings";
import { runInBackground } from "@/shared/state/notices";
import { copyRows } from "./clipboard";
import { clamp } from "./geometry";
import { strings } from "./strings";
import type { ReadRows } from "./usePages";

const MAX_CELLS = 500_000;
const ROWS_PER_PAGE = 1000;

/** Null stands for every row, or every column. */
type CellPosition = [row: number | null, column: number | null];
type Span = [first: number, last: number];

interface TableSource {
  read: ReadRows;
  /** Infinite while they are being counted. */
  rows: number;
  columns: Column[];
}

interface Viewport {
  /** How many rows are in view. */
  page: number;
  /** How many rows can be reached. */
  reachableRows: number;
  /** The first cell in view, which the first arrow key selects. */
  firstVisible: [row: number, column: number];
}

const spanOf = (from: number | null, to: number | null, all: number): Span =>
  from === null || to === null ? [0, all - 1] : [Math.min(from, to), Math.max(from, to)];

/** With `named`, the first row holds the columns' names. */
async function readBlock({ read, columns }: TableSource, [top, bottom]: Span, [left, right]: Span, named: boolean) {
  const cut = (row: string[]) => columns.slice(left, right + 1).map((_, index) => row[left + index] ?? "");
  const tooMany = (rows: number) => rows * (right - left + 1) > MAX_CELLS;
  const block: string[][] = [];
  while (top + block.length <= bottom) {
    if (tooMany(Number.isFinite(bottom) ? bottom - top + 1 : block.length)) {
      throw new Error(strings.tooMany(MAX_CELLS));
    }
    const { rows } = await read(top + block.length, Math.min(ROWS_PER_PAGE, bottom + 1 - top - block.length));
    if (rows.length === 0) break;
    block.push(...rows.map(cut));
  }
  return named ? [cut(columns.map(({ name }) => name)), ...block] : block;
}

export function useSelection(table: TableSource, reveal: (row: number, column: number) => void) {
  const [range, setRange] = useState<{ from: CellPosition; to: CellPosition } | null>(null);
  const [copied, setCopied] = useState<typeof range>(null);
  const dragging = useRef(false);
  useEffect(() => {
    const release = () => (dragging.current = false);
    addEventListener("mouseup", release);
    return () => removeEventListener("mouseup", release);
  }, []);

  const rows = range && spanOf(range.from[0], range.to[0], table.rows);
  const columns = range && spanOf(range.from[1], range.to[1], table.columns.length);
  const select = (to: CellPosition, extending: boolean) => setRange({ from: extending && range ? range.from : to, to });

  function copy() {
    if (!rows || !columns) return;
    runInBackground(copyRows(readBlock(table, rows, columns, range.from[0] === null)).then(() => setCopied(range)));
  }

  function move({ key, shiftKey }: KeyboardEvent, { page, reachableRows, firstVisible }: Viewport) {
    if (!range && key.startsWith("Arrow") && reachableRows > 0) {
      select(firstVisible, false);
      reveal(...firstVisible);
      return true;
    }
    const down = { ArrowDown: 1, ArrowUp: -1, PageDown: page, PageUp: -page, End: reachableRows, Home: -reachableRows }[
      key
    ];
    const across = { ArrowRight: 1, ArrowLeft: -1 }[key];
    if (!range || (down ?? across) === undefined) return false;
    const row = clamp((range.to[0] ?? 0) + (down ?? 0), 0, Math.max(reachableRows - 1, 0));
    const column = clamp((range.to[1] ?? 0) + (across ?? 0), 0, table.columns.length - 1);
    select([row, column], shiftKey);
    reveal(row, column);
    return true;
  }

  return {
    range,
    copy,
    copied: copied === range,
    clear: () => setRange(null),
    has: (row: number, column: number) =>
      Boolean(rows && columns && row === clamp(row, ...rows) && column === clamp(column, ...columns)),
    cellProps: (...position: CellPosition) => ({
      onMouseDown(event: MouseEvent) {
        if (event.button !== 0 || (event.target as Element).closest("button")) return;
        dragging.current = true;
        select(position, event.shiftKey);
      },
      onMouseEnter: () =>
        dragging.current && (position[0] !== null || range?.from[0] === null) && select(position, true),
    }),
    /** Returns whether it handled the key. */
    onKeyDown(event: KeyboardEvent, viewport: Viewport) {
      const shortcut = event.ctrlKey || event.metaKey ? event.key.toLowerCase() : "";
      if (shortcut === "a") select([null, null], false);
      else if (shortcut === "c") copy();
      else if (event.key === "Escape" && range) setRange(null);
      else if (!move(event, viewport)) return false;
      event.preventDefault();
      event.stopPropagation();
      return true;
    },
  };
}
