// What can be done to the notebook's cells.
import { runInSession } from "@/entities/session/store";
import { call } from "@/shared/api/backend";
import type { Cell, Entry } from "@/shared/api/bindings";
import { saveEdits } from "./edits";
import { putEntry } from "./reducer";
import { PROMPT, select, useEntries, entryMirror } from "./store";

export const SYNTAXES = ["python", "r", "markdown"] as const;
export type Syntax = (typeof SYNTAXES)[number];

export const syntaxOf = (cell: Cell) => (cell.kind === "code" ? cell.language : cell.kind);
const kindAndLanguageOf = (syntax: Syntax) =>
  syntax === "markdown" ? ({ kind: "markdown" } as const) : ({ kind: "code", language: syntax } as const);

export function neighbour(entry: Entry, offset: number): Entry | undefined {
  const { entries } = useEntries.getState();
  return entries[entries.findIndex((other) => other.entry_id === entry.entry_id) + offset];
}

/** Runs the given entries, or the whole notebook for null. */
export function runEntries(entry_ids: string[] | null, restart = false) {
  runInSession(async (session_id) => {
    await saveEdits(session_id);
    await call("run_cells", { session_id, entry_ids, restart });
  });
}

/** Runs a code cell or renders a Markdown cell. With `advance`, the next cell is then selected. */
export function runOrRender(entry: Entry, advance: boolean) {
  if (entry.cell.kind === "code") runEntries([entry.entry_id]);
  else runInSession(saveEdits);
  if (advance) {
    const next = neighbour(entry, 1);
    select(next?.entry_id ?? PROMPT, next ? undefined : { at: "end" });
  } else if (entry.cell.kind !== "code") {
    select(entry.entry_id);
  }
}

/** Adds the text typed in the prompt as a new cell. Code runs at once. */
export async function append(session_id: string, code: string, syntax: Syntax) {
  if (syntax === "markdown") await call("insert_cell", { session_id, code, kind: "markdown" });
  else await call("run_repl", { session_id, code, language: syntax, skip_after_error: true });
}

export function move(entry: Entry, direction: "up" | "down") {
  const before = neighbour(entry, direction === "up" ? -1 : 2)?.entry_id;
  runInSession((session_id) => call("move_cell", { session_id, entry_id: entry.entry_id, before }));
}

export async function changeSyntax(session_id: string, { entry_id }: Entry, syntax: Syntax) {
  await saveEdits(session_id);
  await entryMirror.load(
    session_id,
    call("edit_cell", { session_id, entry_id, ...kindAndLanguageOf(syntax) }),
    putEntry,
  );
}
