// What can be done to the notebook's cells.
import { call } from "../api/backend";
import type { Cell, Entry } from "../api/bindings";
import { inSession } from "../sessions/store";
import { upsert } from "../state/collections";
import { dropEdit, saveEdits } from "./edits";
import { putEntry } from "./reducer";
import { PROMPT, select, useEntries, view } from "./store";

export const SYNTAXES = ["python", "r", "markdown"] as const;
export type Syntax = (typeof SYNTAXES)[number];

export const syntaxOf = (cell: Cell) => (cell.kind === "code" ? cell.language : cell.kind);
const shapeOf = (syntax: Syntax) =>
  syntax === "markdown" ? ({ kind: "markdown" } as const) : ({ kind: "code", language: syntax } as const);

function neighbour(entry: Entry, offset: number): Entry | undefined {
  const { entries } = useEntries.getState();
  return entries[entries.findIndex((other) => other.entry_id === entry.entry_id) + offset];
}

/** With no entries, the whole notebook. */
export function run(entry_ids: string[] | null, restart = false) {
  inSession(async (session_id) => {
    await saveEdits(session_id);
    await call("run_cells", { session_id, entry_ids, restart });
  });
}

/** Runs code or typesets a note, and with `advance` moves on to what follows. */
export function finish(entry: Entry, advance: boolean) {
  if (entry.cell.kind === "code") run([entry.entry_id]);
  else inSession(saveEdits);
  if (advance) {
    const next = neighbour(entry, 1);
    select(next?.entry_id ?? PROMPT, next && next.cell.kind !== "code" ? undefined : { at: "end" });
  } else if (entry.cell.kind !== "code") {
    select(entry.entry_id);
  }
}

/** What is typed below the cells: code runs at once. */
export async function append(session_id: string, code: string, syntax: Syntax) {
  if (syntax === "markdown") await call("insert_cell", { session_id, code, kind: "markdown" });
  else await call("run_repl", { session_id, code, language: syntax });
}

export function insertBeside(entry: Entry, side: "above" | "below") {
  const before = (side === "above" ? entry : neighbour(entry, 1))?.entry_id;
  inSession(async () => {
    const added = await view.load(
      (session_id) => call("insert_cell", { session_id, code: "", before, ...shapeOf(entry.cell.language) }),
      // Above the first entry that has been read, `putEntry` would leave it out.
      (state, added) => putEntry({ ...state, entries: upsert(state.entries, added, (one) => one.entry_id) }, added),
    );
    if (added) select(added.entry_id, { at: "end" });
  });
}

export function move(entry: Entry, direction: "up" | "down") {
  const before = neighbour(entry, direction === "up" ? -1 : 2)?.entry_id;
  inSession((session_id) => call("move_cell", { session_id, entry_id: entry.entry_id, before }));
}

export function changeSyntax({ entry_id }: Entry, syntax: Syntax) {
  inSession(async (session_id) => {
    await saveEdits(session_id);
    await call("edit_cell", { session_id, entry_id, ...shapeOf(syntax) });
  });
}

export function remove({ entry_id }: Entry) {
  inSession(async (session_id) => {
    await call("delete_cell", { session_id, entry_id });
    dropEdit(entry_id);
  });
}
