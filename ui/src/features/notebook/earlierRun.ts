// Finds the last run of an entry whose present cell has not run, because it was edited, skipped or is still queued.
import { useEffect, useState } from "react";
import { hasRun } from "@/entities/cell/reducer";
import { useFirstRun } from "@/entities/cell/store";
import { call } from "@/shared/api/backend";
import type { Activity, Cell } from "@/shared/api/bindings";
import { unlessGone } from "@/shared/api/refusal";
import { runInBackground } from "@/shared/state/notices";

export interface EarlierRun {
  cell: Cell;
  activity: Activity;
}

/** The known cells that `cell` replaced, newest first and back to one that ran, and the id of the next unknown one. */
function replacedBy(cell: Cell, known: Record<string, Cell>): { cells: Cell[]; unknownId: string | null } {
  const cells: Cell[] = [];
  let newer = cell;
  while (!hasRun(newer) && newer.replaces !== null) {
    const older = known[newer.replaces];
    if (!older) return { cells, unknownId: newer.replaces };
    cells.push(older);
    newer = older;
  }
  return { cells, unknownId: null };
}

/** A finished run is returned only for an idle code cell. A running one always is, since it may ask for input. */
export function useEarlierRun(sessionId: string, cell: Cell, activity: Activity): EarlierRun | undefined {
  // The entry's own cells are remembered, so that outputs stay on the page without a gap when an edit is stored.
  const [known, setKnown] = useState<Record<string, Cell>>({});
  const { cells, unknownId } = replacedBy(cell, known);
  const remembered = known[cell.cell_id];
  if (!remembered || cell.status !== remembered.status || hasRun(cell) !== hasRun(remembered)) {
    setKnown(Object.fromEntries([cell, ...cells].map((other) => [other.cell_id, other])));
  }

  const missingId = cell.kind === "code" ? unknownId : null;
  useEffect(() => {
    if (missingId === null) return;
    const remember = (older: Cell) => setKnown((all) => ({ ...all, [older.cell_id]: older }));
    runInBackground(call("get_cell", { session_id: sessionId, cell_id: missingId }).then(remember, unlessGone));
  }, [sessionId, missingId]);

  const run = useFirstRun(cells);
  const isIdle = cell.kind === "code" && activity === "idle";
  return isIdle || run?.activity === "running" ? run : undefined;
}
