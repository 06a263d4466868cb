// Selects a block of cells with the pointer or the keyboard, and copies it.
import { useEffect, useRef, useState, type KeyboardEvent, type MouseEvent } from "react";
import type { Column } from "@/shared/api/bindings";
import { attempt } from "@/shared/state/notices";
import { copyRows } from "./clipboard";
import { clamp } from "./geometry";
import { strings } from "./strings";
import type { ReadRows } from "./usePages";

const MOST_CELLS = 500_000;
const ROWS_AT_ONCE = 1000;

/** Null stands for every row, or every column. */
type Place = [row: number | null, column: number | null];
type Span = [first: number, last: number];

interface Shape {
  read: ReadRows;
  /** Infinite while they are being counted. */
  rows: number;
  columns: Column[];
}

interface Sight {
  /** How many rows are in view. */
  page: number;
  /** How many rows can be reached. */
  known: number;
  /** The first cell in view, which the first arrow key selects. */
  corner: [row: number, column: number];
}

const spanOf = (from: number | null, to: number | null, all: number): Span =>
  from === null || to === null ? [0, all - 1] : [Math.min(from, to), Math.max(from, to)];

/** With `named`, the first row holds the columns' names. */
async function readBlock({ read, columns }: Shape, [top, bottom]: Span, [left, right]: Span, named: boolean) {
  const cut = (row: string[]) => columns.slice(left, right + 1).map((_, index) => row[left + index] ?? "");
  const tooMany = (rows: number) => rows * (right - left + 1) > MOST_CELLS;
  const block: string[][] = [];
  while (top + block.length <= bottom) {
    if (tooMany(Number.isFinite(bottom) ? bottom - top + 1 : block.length)) {
      throw new Error(strings.tooMany(MOST_CELLS));
    }
    const { rows } = await read(top + block.length, Math.min(ROWS_AT_ONCE, bottom + 1 - top - block.length));
    if (rows.length === 0) break;
    block.push(...rows.map(cut));
  }
  return named ? [cut(columns.map(({ name }) => name)), ...block] : block;
}

export function useSelection(shape: Shape, reveal: (row: number, column: number) => void) {
  const [range, setRange] = useState<{ from: Place; to: Place } | null>(null);
  const [copied, setCopied] = useState<typeof range>(null);
  const dragging = useRef(false);
  useEffect(() => {
    const release = () => (dragging.current = false);
    addEventListener("mouseup", release);
    return () => removeEventListener("mouseup", release);
  }, []);

  const rows = range && spanOf(range.from[0], range.to[0], shape.rows);
  const columns = range && spanOf(range.from[1], range.to[1], shape.columns.length);
  const select = (to: Place, extending: boolean) => setRange({ from: extending && range ? range.from : to, to });

  function copy() {
    if (!rows || !columns) return;
    attempt(copyRows(readBlock(shape, rows, columns, range.from[0] === null)).then(() => setCopied(range)));
  }

  function move({ key, shiftKey }: KeyboardEvent, { page, known, corner }: Sight) {
    if (!range && key.startsWith("Arrow") && known > 0) {
      select(corner, false);
      reveal(...corner);
      return true;
    }
    const down = { ArrowDown: 1, ArrowUp: -1, PageDown: page, PageUp: -page, End: known, Home: -known }[key];
    const across = { ArrowRight: 1, ArrowLeft: -1 }[key];
    if (!range || (down ?? across) === undefined) return false;
    const row = clamp((range.to[0] ?? 0) + (down ?? 0), 0, Math.max(known - 1, 0));
    const column = clamp((range.to[1] ?? 0) + (across ?? 0), 0, shape.columns.length - 1);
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
    handle: (...place: Place) => ({
      onMouseDown(event: MouseEvent) {
        if (event.button !== 0 || (event.target as Element).closest("button")) return;
        dragging.current = true;
        select(place, event.shiftKey);
      },
      onMouseEnter: () => dragging.current && (place[0] !== null || range?.from[0] === null) && select(place, true),
    }),
    /** Returns whether it handled the key. */
    onKeyDown(event: KeyboardEvent, sight: Sight) {
      const shortcut = event.ctrlKey || event.metaKey ? event.key.toLowerCase() : "";
      if (shortcut === "a") select([null, null], false);
      else if (shortcut === "c") copy();
      else if (event.key === "Escape" && range) setRange(null);
      else if (!move(event, sight)) return false;
      event.preventDefault();
      event.stopPropagation();
      return true;
    },
  };
}
