// A table viewer's query (sheet, sort, filters and search), and the function that loads its rows.
import { useCallback, useEffect, useMemo, useState } from "react";
import { call } from "@/shared/api/backend";
import type { Filter, Reading, Sort, Table } from "@/shared/api/bindings";
import type { GridPlace } from "@/shared/grid/Grid";
import type { Source } from "../contents";

const TYPING_MS = 250;

interface Query {
  sheet?: string;
  sort?: Sort;
  filters: Filter[];
}

interface View {
  query: Query;
  search: string;
  place?: GridPlace;
}

/** How each table was left, by session and path, until the app quits. */
const views = new Map<string, View>();

export function useTable(source: Source) {
  const viewKey = `${source.sessionId}/${source.path}`;
  const [left] = useState<View>(() => views.get(viewKey) ?? { query: { filters: [] }, search: "" });
  const [query, setQuery] = useState(left.query);
  const [typed, setTyped] = useState(left.search);
  const [search, setSearch] = useState(left.search);
  /** The query of the rows that are in view. */
  const [answered, setAnswered] = useState<Query>();
  const [corrections, setCorrections] = useState(0);
  /** The latest first page, for its columns, sheets and reading. */
  const [table, setTable] = useState<Table>();
  const [failed, setFailed] = useState(false);
  const { sheet } = query;

  useEffect(() => {
    const timer = setTimeout(() => setSearch(typed.trim()), TYPING_MS);
    return () => clearTimeout(timer);
  }, [typed]);

  /** A new object whenever the same query may return different rows. */
  const file = useMemo(() => ({ source, sheet, corrections }), [source, sheet, corrections]);
  const read = useCallback(
    async (offset: number, limit: number) => {
      const { sessionId, path } = file.source;
      const params = { session_id: sessionId, path, offset, limit, ...query, search: search || null };
      const page = await call("preview_table", params).catch((error: unknown) => {
        // The file may no longer have that sheet or those columns, so it opens afresh next time.
        views.delete(viewKey);
        setFailed(true);
        throw error;
      });
      setTable(page);
      setAnswered(query);
      setFailed(false);
      return page;
    },
    [file, query, search, viewKey],
  );
  const remember = useCallback(
    (place: GridPlace) => failed || views.set(viewKey, { query, search, place }),
    [failed, viewKey, query, search],
  );

  return {
    file,
    table,
    failed,
    read,
    query,
    typed,
    setTyped,
    isSorted: answered?.sort === query.sort,
    // Another sheet or another reading starts at its top.
    initialPlace: sheet === left.query.sheet && corrections === 0 ? left.place : undefined,
    remember,
    order: JSON.stringify([query, search]),
    change: (part: Partial<Query>) => setQuery({ ...query, ...part }),
    showSheet: (sheet: string) => setQuery({ sheet, filters: [] }),
    async correct(reading: Reading) {
      await call("set_reading", { session_id: source.sessionId, path: source.path, reading });
      // The columns may have changed, so the sort and filters are reset.
      setQuery({ sheet, filters: [] });
      setCorrections((count) => count + 1);
    },
  };
}
