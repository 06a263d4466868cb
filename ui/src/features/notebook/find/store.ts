// What is being looked for in each notebook, and which match is being looked at.
import { useMemo } from "react";
import { codeOf } from "@/entities/notebook/edits";
import type { Entry } from "@/shared/api/bindings";
import type { Mark } from "@/shared/editor/runs";
import { sessionStore } from "@/shared/state/sessionStore";
import { matchesIn, patternOf, type Match, type Query } from "./matching";

/** A selection that is longer, or has several lines, is not taken as the text to find. */
const MAX_SELECTED_CHARS = 200;
const NO_MARKS: Mark[] = [];

export interface Place {
  entryId: string;
  from: number;
}

export type Hit = Place & Match & { entryIndex: number };

interface Find {
  /** Null while the bar is closed. Each new object gives its field the focus. */
  opening: object | null;
  query: Query;
  /** Null if the query is empty or faulty. */
  pattern: RegExp | null;
  replacement: string;
  current: Place | null;
}

export const useFind = sessionStore<Find>({
  opening: null,
  query: { text: "", matchesCase: false, isWholeWord: false, isRegex: false },
  pattern: null,
  replacement: "",
  current: null,
});

export const updateFind = (sessionId: string, change: Partial<Find>) =>
  useFind.update(sessionId, (find) => ({ ...find, ...change }));

export function changeQuery(sessionId: string, change: Partial<Query>) {
  const query = { ...useFind.of(sessionId).query, ...change };
  let pattern: RegExp | null = null;
  try {
    pattern = patternOf(query);
  } catch {
    // The bar says that the expression is faulty.
  }
  updateFind(sessionId, { query, pattern });
}

export function openFind(sessionId: string) {
  const text = getSelection()?.toString() ?? "";
  const isFromCell = getSelection()?.anchorNode?.parentElement?.closest(".entry");
  if (isFromCell && /^.+$/.test(text) && text.length <= MAX_SELECTED_CHARS) {
    changeQuery(sessionId, { text, isRegex: false });
  }
  updateFind(sessionId, { opening: {} });
}

export function hitsIn(
  entries: Entry[],
  pattern: RegExp | null,
  query: Query,
  edits?: Parameters<typeof codeOf>[1],
): Hit[] {
  if (!pattern) return [];
  return entries.flatMap((entry, entryIndex) =>
    matchesIn(codeOf(entry, edits), pattern, query).map((match) => ({ ...match, entryId: entry.entry_id, entryIndex })),
  );
}

/** The matches in one cell, while the bar is open. */
export function useMarks(entryId: string, code: string): Mark[] {
  const pattern = useFind((find) => find.opening && find.pattern);
  const query = useFind((find) => find.query);
  const currentFrom = useFind(({ current }) => (current?.entryId === entryId ? current.from : undefined));
  return useMemo(() => {
    if (!pattern) return NO_MARKS;
    return matchesIn(code, pattern, query).map((match) => ({ ...match, isCurrent: match.from === currentFrom }));
  }, [code, pattern, query, currentFrom]);
}
