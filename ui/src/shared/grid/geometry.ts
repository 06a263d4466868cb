// Where rows and columns lie, in a table that may be taller than a browser lets an element be.
import type { Table } from "@/shared/api/bindings";

export const ROW_PX = 24;
export const HEAD_PX = 40;
/** Browsers stop at 33 million pixels, fewer when zoomed, and lose precision well before. */
const MAX_SCROLL_PX = 4_000_000;
const CHAR_PX = 8.2;
const PADDING_PX = 22;

export interface ScrollRange {
  /** How many whole rows are in view. */
  visibleRows: number;
  /** The first visible row when the table is scrolled to its end. */
  lastTop: number;
  /** The scrollbar's range. In a very tall table, one pixel of it covers more than one pixel of rows. */
  pixels: number;
}

export function scrollRangeOf(rows: number, height: number, headPx = HEAD_PX): ScrollRange {
  const visibleRows = Math.max(Math.floor((height - headPx) / ROW_PX), 1);
  const lastTop = Math.max(rows - visibleRows, 0);
  return { visibleRows, lastTop, pixels: Math.min(lastTop * ROW_PX, MAX_SCROLL_PX) };
}

export const clamp = (value: number, min: number, max: number) => Math.min(Math.max(value, min), max);

/** On a zoomed page the scrollbar can stop a fraction short of its end. */
export const rowAt = (scrollTop: number, { lastTop, pixels }: ScrollRange) =>
  scrollTop >= pixels - 1 ? lastTop : (Math.max(scrollTop, 0) / pixels) * lastTop;

export const scrollTopOf = (row: number, { lastTop, pixels }: ScrollRange) => (lastTop ? (row / lastTop) * pixels : 0);

export const widthOf = (chars: number) => Math.ceil(chars * CHAR_PX + PADDING_PX);

/** Each column's left edge and width, from a sample of rows. */
export function layOutColumns({ columns, rows }: Table) {
  let right = 0;
  return columns.map((column, index) => {
    const chars = rows.reduce((max, row) => Math.max(max, row[index]?.length ?? 0), column.name.length + 2);
    const width = widthOf(clamp(chars, 8, 36));
    right += width;
    return { ...column, index, left: right - width, width };
  });
}
