// Inserting, deleting, copying, merging and splitting cells. No step drops text before it is safe elsewhere.
import { hasRun } from "@/entities/cell/reducer";
import { isAnyRunning } from "@/entities/cell/store";
import { neighbour } from "@/entities/notebook/actions";
import { codeOf, edit, saveEdits } from "@/entities/notebook/edits";
import { putEntry } from "@/entities/notebook/reducer";
import { PROMPT, select, useEntries, view } from "@/entities/notebook/store";
import { call } from "@/shared/api/backend";
import type { Cell, Entry } from "@/shared/api/bindings";
import { isRefusal } from "@/shared/api/refusal";
import type { Caret } from "@/shared/editor/Editor";
import { upsert } from "@/shared/state/collections";
import { deletedIn, setDeleted, type Deleted } from "./deleted";

type Text = Pick<Entry["cell"], "code" | "kind" | "language">;

const textOf = (entry: Entry): Text => ({ code: codeOf(entry), kind: entry.cell.kind, language: entry.cell.language });

/** The cell clipboard, shared by all sessions. Pasting a cut cell restores that cell, so it keeps its outputs. */
let copied: { text: Text; cutCellId?: string } | undefined;

async function place(request: (sessionId: string) => Promise<Entry>, caret?: Caret) {
  const added = await view.load(
    request,
    // Insert it first, since `putEntry` ignores an unknown entry above the first loaded one.
    (state, added) => putEntry({ ...state, entries: upsert(state.entries, added, (one) => one.entry_id) }, added),
  );
  if (added) select(added.entry_id, caret);
  return added;
}

const insert = (text: Text, before: string | undefined, caret?: Caret) =>
  place((session_id) => call("insert_cell", { session_id, before, ...text }), caret);

export function insertBeside(entry: Entry, side: "above" | "below", caret?: Caret) {
  const before = (side === "above" ? entry : neighbour(entry, 1))?.entry_id;
  return insert({ code: "", kind: "code", language: entry.cell.language }, before, caret);
}

/** The cells that `cell` replaced before they had ended. One of them may still be running, or be queued. */
async function unfinishedBefore(session_id: string, cell: Cell): Promise<string[]> {
  if (cell.replaces === null || hasRun(cell) || !isAnyRunning()) return [];
  const older = await call("get_cell", { session_id, cell_id: cell.replaces });
  return older.status === null ? [older.cell_id, ...(await unfinishedBefore(session_id, older))] : [];
}

/** Returns the id of the cell that the entry held. Its edits are stored first, so that they come back with it. */
async function drop(sessionId: string, entry: Entry): Promise<string> {
  const entryId = entry.entry_id;
  const before = neighbour(entry, 1)?.entry_id;
  await saveEdits(sessionId);
  const { cell } = useEntries.getState().entries.find((one) => one.entry_id === entryId) ?? entry;
  const cellId = cell.cell_id;
  const earlierIds = await unfinishedBefore(sessionId, cell);
  await call("delete_cell", { session_id: sessionId, entry_id: entryId });
  setDeleted(sessionId, [...deletedIn(sessionId), { entryId, cellId, earlierIds, before }]);
  // Remove it now, so that the next key press cannot act on it before its event arrives.
  useEntries.setState(({ entries }) => ({ entries: entries.filter((one) => one.entry_id !== entryId) }));
  return cellId;
}

export function remove(sessionId: string, entry: Entry) {
  const next = (neighbour(entry, 1) ?? neighbour(entry, -1))?.entry_id;
  // The focus moves first, or a key pressed meanwhile would go nowhere.
  select(next ?? PROMPT, next ? undefined : { at: "end" });
  return drop(sessionId, entry);
}

async function putBack(sessionId: string, gone: Deleted, before: string | undefined) {
  const others = () => deletedIn(sessionId).filter((one) => one.cellId !== gone.cellId);
  try {
    const added = await place((session_id) => call("restore_cell", { session_id, cell_id: gone.cellId, before }));
    setDeleted(
      sessionId,
      others().map((one) => (one.before === gone.entryId ? { ...one, before: added?.entry_id } : one)),
    );
  } catch (refusal) {
    // Forget a cell that is already restored, or it would block restoring those deleted before it.
    if (isRefusal(refusal, "invalid")) setDeleted(sessionId, others());
    throw refusal;
  }
}

/** Brings back a deleted cell with its outputs: by default, the last one. */
export async function restore(sessionId: string, cellId?: string) {
  const gone = deletedIn(sessionId).findLast((one) => cellId === undefined || one.cellId === cellId);
  const before = useEntries.getState().entries.find((one) => one.entry_id === gone?.before)?.entry_id;
  if (gone) await putBack(sessionId, gone, before);
}

export function copy(entry: Entry) {
  copied = { text: textOf(entry) };
}

export async function cut(sessionId: string, entry: Entry) {
  const text = textOf(entry);
  copied = { text, cutCellId: await remove(sessionId, entry) };
}

export async function paste(sessionId: string, entry: Entry) {
  const before = neighbour(entry, 1)?.entry_id;
  const gone = deletedIn(sessionId).find((one) => one.cellId === copied?.cutCellId);
  if (gone) await putBack(sessionId, gone, before);
  else if (copied) await insert(copied.text, before);
}

export async function merge(sessionId: string, entry: Entry) {
  const below = neighbour(entry, 1);
  if (!below) return;
  edit(sessionId, entry.entry_id, [codeOf(entry), codeOf(below)].filter(Boolean).join("\n\n"));
  await drop(sessionId, below);
}

export async function split(sessionId: string, entry: Entry, above: string, below: string) {
  const rest = { ...textOf(entry), code: below.replace(/^\n+/, "") };
  await insert(rest, neighbour(entry, 1)?.entry_id, { at: "start" });
  edit(sessionId, entry.entry_id, above.replace(/\n+$/, ""));
  await saveEdits(sessionId);
}
