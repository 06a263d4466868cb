// Finds the last run of an entry whose present cell has not run, because it was edited, skipped or is still queued.
import { useEffect, useState } from "react";
import { hasRun } from "@/entities/cell/reducer";
import { useCellIfKnown } from "@/entities/cell/store";
import { call } from "@/shared/api/backend";
import type { Activity, Cell, Entry } from "@/shared/api/bindings";
import { unlessGone } from "@/shared/api/refusal";
import { runInBackground } from "@/shared/state/notices";

export interface EarlierRun {
  cell: Cell;
  activity: Activity;
}

/**
 * `cell` and `activity` are the entry's, with their live state. A finished run is returned only for an idle code cell.
 * A running one always is, since it may ask for input.
 */
export function useEarlierRun(sessionId: string, entry: Entry, cell: Cell, activity: Activity): EarlierRun | undefined {
  // The entry's own run is remembered, so that outputs stay on the page without a gap when an edit is stored.
  const [known, setKnown] = useState<Cell>();
  const hasOwnRun = hasRun(cell) && entry.omitted_bytes === 0;
  if (hasOwnRun && (known?.cell_id !== cell.cell_id || known.status !== cell.status || known.usage !== cell.usage)) {
    setKnown(cell);
  }

  // The backend names no earlier run for a cell that has become Markdown, though that run may not have ended.
  const lastOwnId = cell.kind === "code" ? null : (known?.cell_id ?? null);
  const earlierId = hasRun(cell) ? null : (entry.earlier_cell_id ?? lastOwnId);
  const isKnown = known?.cell_id === earlierId;
  const missingId = isKnown ? null : earlierId;
  useEffect(() => {
    if (missingId === null) return;
    let isWanted = true;
    const remember = (older: Cell) => isWanted && setKnown(older);
    runInBackground(call("get_cell", { session_id: sessionId, cell_id: missingId }).then(remember, unlessGone));
    return () => {
      isWanted = false;
    };
  }, [sessionId, missingId]);

  const run = useCellIfKnown(isKnown ? known : undefined);
  const isIdle = cell.kind === "code" && activity === "idle";
  return isIdle || run?.activity === "running" ? run : undefined;
}
