// A table viewer's query (sheet, sort, filters and search), and the function that loads its rows.
import { useCallback, useEffect, useMemo, useState } from "react";
import { call } from "@/shared/api/backend";
import type { Filter, Reading, Sort, Table } from "@/shared/api/bindings";
import type { Source } from "../contents";

const TYPING_MS = 250;

interface Query {
  sheet?: string;
  sort?: Sort;
  filters: Filter[];
}

export function useTable(source: Source) {
  const [query, setQuery] = useState<Query>({ filters: [] });
  const [typed, setTyped] = useState("");
  const [search, setSearch] = useState("");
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
        setFailed(true);
        throw error;
      });
      setTable(page);
      setFailed(false);
      return page;
    },
    [file, query, search],
  );

  return {
    file,
    table,
    failed,
    read,
    query,
    typed,
    setTyped,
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
