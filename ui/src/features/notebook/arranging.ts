// Inserting, deleting, copying, merging and splitting cells. No step drops text before it is safe elsewhere.
import { hasRun } from "@/entities/cell/reducer";
import { isAnyRunning } from "@/entities/cell/store";
import { neighbour } from "@/entities/notebook/actions";
import { codeOf, edit, saveEdits } from "@/entities/notebook/edits";
import { putEntry } from "@/entities/notebook/reducer";
import { PROMPT, select, useEntries, entryMirror } from "@/entities/notebook/store";
import { ensureSession } from "@/entities/session/store";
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

async function addEntry(request: (sessionId: string) => Promise<Entry>, caret?: Caret) {
  const sessionId = await ensureSession();
  const added = await entryMirror.load(
    sessionId,
    request(sessionId),
    // Insert it first, since `putEntry` ignores an unknown entry above the first loaded one.
    (state, added) => putEntry({ ...state, entries: upsert(state.entries, added, (entry) => entry.entry_id) }, added),
  );
  if (added) select(added.entry_id, caret);
  return added;
}

const insert = (text: Text, before: string | undefined, caret?: Caret) =>
  addEntry((session_id) => call("insert_cell", { session_id, before, ...text }), caret);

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
async function deleteEntry(sessionId: string, entry: Entry): Promise<string> {
  const entryId = entry.entry_id;
  const before = neighbour(entry, 1)?.entry_id;
  await saveEdits(sessionId);
  const { cell } = useEntries.getState().entries.find((other) => other.entry_id === entryId) ?? entry;
  const cellId = cell.cell_id;
  const earlierIds = await unfinishedBefore(sessionId, cell);
  await call("delete_cell", { session_id: sessionId, entry_id: entryId });
  setDeleted(sessionId, [...deletedIn(sessionId), { entryId, cellId, earlierIds, before }]);
  // Remove it now, so that the next key press cannot act on it before its event arrives.
  entryMirror.update(sessionId, (state) => ({
    ...state,
    entries: state.entries.filter((other) => other.entry_id !== entryId),
  }));
  return cellId;
}

export function remove(sessionId: string, entry: Entry) {
  const next = (neighbour(entry, 1) ?? neighbour(entry, -1))?.entry_id;
  // The focus moves first, or a key pressed meanwhile would go nowhere.
  select(next ?? PROMPT, next ? undefined : { at: "end" });
  return deleteEntry(sessionId, entry);
}

async function restoreAt(sessionId: string, deleted: Deleted, before: string | undefined) {
  const others = () => deletedIn(sessionId).filter((other) => other.cellId !== deleted.cellId);
  try {
    const added = await addEntry((session_id) => call("restore_cell", { session_id, cell_id: deleted.cellId, before }));
    setDeleted(
      sessionId,
      others().map((other) => (other.before === deleted.entryId ? { ...other, before: added?.entry_id } : other)),
    );
  } catch (error) {
    // Forget a cell that is already restored, or it would block restoring those deleted before it.
    if (isRefusal(error, "invalid")) setDeleted(sessionId, others());
    throw error;
  }
}

/** Brings back a deleted cell with its outputs: by default, the last one. */
export async function restore(sessionId: string, cellId?: string) {
  const deleted = deletedIn(sessionId).findLast((other) => cellId === undefined || other.cellId === cellId);
  const before = useEntries.getState().entries.find((entry) => entry.entry_id === deleted?.before)?.entry_id;
  if (deleted) await restoreAt(sessionId, deleted, before);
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
  const deleted = deletedIn(sessionId).find((other) => other.cellId === copied?.cutCellId);
  if (deleted) await restoreAt(sessionId, deleted, before);
  else if (copied) await insert(copied.text, before);
}

export async function merge(sessionId: string, entry: Entry) {
  const below = neighbour(entry, 1);
  if (!below) return;
  edit(sessionId, entry.entry_id, [codeOf(entry), codeOf(below)].filter(Boolean).join("\n\n"));
  await deleteEntry(sessionId, below);
}

export async function split(sessionId: string, entry: Entry, above: string, below: string) {
  const rest = { ...textOf(entry), code: below.replace(/^\n+/, "") };
  await insert(rest, neighbour(entry, 1)?.entry_id, { at: "start" });
  edit(sessionId, entry.entry_id, above.replace(/\n+$/, ""));
  await saveEdits(sessionId);
}
