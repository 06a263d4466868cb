// Inserting, deleting, copying, merging and splitting cells. No step drops text before it is safe elsewhere.
import { call } from "../api/backend";
import type { Entry } from "../api/bindings";
import type { Caret } from "../editor/Editor";
import { upsert } from "../state/collections";
import { neighbour } from "./actions";
import { codeOf, dropEdit, edit, saveEdits } from "./edits";
import { putEntry } from "./reducer";
import { PROMPT, select, useEntries, view } from "./store";

type Text = Pick<Entry["cell"], "code" | "kind" | "language">;

const textOf = (entry: Entry): Text => ({ code: codeOf(entry), kind: entry.cell.kind, language: entry.cell.language });

/** It can be pasted into another session. */
let copied: Text | undefined;
/** Oldest first, each with the entry that it stood before. */
const deleted: { sessionId: string; entryId: string; text: Text; before: string | undefined }[] = [];

async function insert(text: Text, before: string | undefined, caret?: Caret) {
  const added = await view.load(
    (session_id) => call("insert_cell", { session_id, before, ...text }),
    // Above the first entry that has been read, `putEntry` would leave it out.
    (state, added) => putEntry({ ...state, entries: upsert(state.entries, added, (one) => one.entry_id) }, added),
  );
  if (added) select(added.entry_id, caret);
  return added;
}

export function insertBeside(entry: Entry, side: "above" | "below", caret?: Caret) {
  const before = (side === "above" ? entry : neighbour(entry, 1))?.entry_id;
  return insert({ code: "", kind: "code", language: entry.cell.language }, before, caret);
}

async function drop(session_id: string, entry_id: string) {
  await call("delete_cell", { session_id, entry_id });
  dropEdit(entry_id);
  // The next key must not find it, though its event may still be on the way.
  useEntries.setState(({ entries }) => ({ entries: entries.filter((one) => one.entry_id !== entry_id) }));
}

export async function remove(sessionId: string, entry: Entry) {
  const [text, below] = [textOf(entry), neighbour(entry, 1)];
  const next = (below ?? neighbour(entry, -1))?.entry_id;
  // The focus moves first, or a key pressed meanwhile would go nowhere.
  select(next ?? PROMPT, next ? undefined : { at: "end" });
  await drop(sessionId, entry.entry_id);
  deleted.push({ sessionId, entryId: entry.entry_id, text, before: below?.entry_id });
}

/** The text comes back, as a cell that has not run. */
export async function restore(sessionId: string) {
  const last = deleted.findLast((one) => one.sessionId === sessionId);
  if (!last) return;
  const before = useEntries.getState().entries.find((one) => one.entry_id === last.before)?.entry_id;
  const added = await insert(last.text, before);
  deleted.splice(deleted.indexOf(last), 1);
  for (const one of deleted) if (one.before === last.entryId) one.before = added?.entry_id;
}

export function copy(entry: Entry) {
  copied = textOf(entry);
}

export const paste = (entry: Entry) => copied && insert(copied, neighbour(entry, 1)?.entry_id);

export async function merge(sessionId: string, entry: Entry) {
  const below = neighbour(entry, 1);
  if (!below) return;
  edit(sessionId, entry.entry_id, [codeOf(entry), codeOf(below)].filter(Boolean).join("\n\n"));
  await saveEdits(sessionId);
  await drop(sessionId, below.entry_id);
}

export async function split(sessionId: string, entry: Entry, above: string, below: string) {
  const rest = { ...textOf(entry), code: below.replace(/^\n+/, "") };
  await insert(rest, neighbour(entry, 1)?.entry_id, { at: "start" });
  edit(sessionId, entry.entry_id, above.replace(/\n+$/, ""));
  await saveEdits(sessionId);
}
