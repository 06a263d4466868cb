// Loads the visible pages of a table, one request at a time, and caches the most recent ones.
import { useEffect, useRef, useState } from "react";
import type { Table } from "@/shared/api/bindings";
import { messageOf } from "@/shared/api/refusal";

export type ReadRows = (offset: number, limit: number) => Promise<Table>;

const PAGE_ROWS = 100;
const MAX_PAGES = 30;
const RECOUNT_MS = 500;

interface PageCache {
  pages: { index: number; source: ReadRows; table: Table }[];
  /** The first page that this source gave, which sets the columns. */
  sample?: Table;
  /** A lower bound while the rows are still being counted. */
  rows: number;
  counted: boolean;
  failure?: { source: ReadRows; message: string };
}

/** With a new `read`, the old rows stay in view until new ones have come. */
export function usePages(read: ReadRows, first: number, count: number) {
  const [cache, setCache] = useState<PageCache>({ pages: [], rows: 0, counted: false });
  const reading = useRef(false);
  const failure = cache.failure?.source === read ? cache.failure.message : undefined;
  const end = Math.max(cache.rows - 1, 0);
  const missingPage = [first, first + count]
    .map((row) => Math.floor(Math.min(row, end) / PAGE_ROWS))
    .find((index) => !cache.pages.some((page) => page.index === index && page.source === read));

  useEffect(() => {
    // Each reply changes `cache`, so pages that were only scrolled past meanwhile are never asked for.
    if (missingPage === undefined || failure !== undefined || reading.current) return;
    reading.current = true;
    const finishRead = (change: (cache: PageCache) => PageCache) => {
      reading.current = false;
      setCache(change);
    };
    read(missingPage * PAGE_ROWS, PAGE_ROWS).then(
      (table) => finishRead((cache) => withPage(cache, { index: missingPage, source: read, table })),
      (error: unknown) => finishRead((cache) => ({ ...cache, failure: { source: read, message: messageOf(error) } })),
    );
  }, [read, missingPage, failure, cache]);

  const counting = cache.pages[0]?.source === read && !cache.counted && failure === undefined;
  useEffect(() => {
    if (!counting) return;
    let timer: number | undefined = window.setTimeout(pollRowCount, RECOUNT_MS);
    async function pollRowCount() {
      const rows = (await read(0, 1).catch(() => null))?.row_count ?? null;
      if (timer === undefined) return;
      if (rows === null) timer = window.setTimeout(pollRowCount, RECOUNT_MS);
      else setCache((cache) => ({ ...cache, rows, counted: true }));
    }
    return () => {
      clearTimeout(timer);
      timer = undefined;
    };
  }, [read, counting]);

  return {
    ...cache,
    failure,
    /** Whether the rows at hand came from an earlier `read`. */
    isOutdated: cache.pages.length > 0 && cache.pages[0]?.source !== read,
    retry: () => setCache({ ...cache, failure: undefined }),
    row: (at: number) =>
      cache.pages.find((page) => page.index === Math.floor(at / PAGE_ROWS))?.table.rows[at % PAGE_ROWS],
  };
}

/** Keeps each column's longest value, so that columns grow for later rows and never shrink. */
function widened(sample: Table, page: Table): Table {
  const rows = [...sample.rows, ...page.rows];
  const longest = (at: number) => rows.map((row) => row[at] ?? "").reduce((a, b) => (b.length > a.length ? b : a), "");
  return { ...sample, rows: [sample.columns.map((_, at) => longest(at))] };
}

function withPage(cache: PageCache, page: PageCache["pages"][number]): PageCache {
  const { index, source, table } = page;
  const same = cache.pages.filter((other) => other.source === source);
  const seen = index * PAGE_ROWS + table.rows.length + (table.rows.length === PAGE_ROWS ? 1 : 0);
  return {
    pages: [page, ...same].slice(0, MAX_PAGES),
    sample: same.length > 0 && cache.sample ? widened(cache.sample, table) : table,
    rows: table.row_count ?? Math.max(same.length > 0 ? cache.rows : 0, seen),
    counted: table.row_count !== null,
  };
}
