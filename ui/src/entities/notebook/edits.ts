// Changes to cells that are typed but not yet stored, and what happens when the cell changes elsewhere meanwhile.
import { restoreDraft } from "@/entities/session/drafts";
import { call } from "@/shared/api/backend";
import type { Entry } from "@/shared/api/bindings";
import { isRefusal } from "@/shared/api/refusal";
import { without } from "@/shared/state/collections";
import { runInBackground, showError } from "@/shared/state/notices";
import { persistedStore } from "@/shared/state/persisted";
import { putEntry } from "./reducer";
import { sessionOf } from "./session";
import { entryMirror, findEntry, indexOfEntry, PROMPT, setSelection, useSelection } from "./store";
import { strings } from "./strings";

/** In a notebook file, typing is stored after a pause of this length, so that it reaches the file by itself. */
const TYPING_PAUSE_MS = 2000;

interface Edit {
  sessionId: string;
  code: string;
  /** The stored code that the typing began from. */
  base?: string;
}

/** By entry. An edit stays here until it is stored, so a refusal loses nothing. */
export const useEdits = persistedStore<Edit>("cell-edits");

export const useEdit = (entryId: string) => useEdits((edits) => edits[entryId]?.code);
export const useHasEdits = (sessionId: string | null) =>
  useEdits((edits) => Object.values(edits).some((edit) => edit.sessionId === sessionId));
/** An entry's code, including its unsaved edit. */
export const codeOf = ({ entry_id, cell }: Entry, edits = useEdits.getState()) => edits[entry_id]?.code ?? cell.code;
export const dropEdit = (entryId: string) => useEdits.setState((edits) => without(edits, entryId), true);

const pauseTimers = new Map<string, number>();

/** `entry` is as it was on screen when the key was pressed. */
export function edit(sessionId: string, { entry_id, cell }: Entry, code: string) {
  useEdits.setState((edits) => ({ [entry_id]: { sessionId, code, base: edits[entry_id]?.base ?? cell.code } }));
  if (!sessionOf(sessionId)?.notebook_path) return;
  clearTimeout(pauseTimers.get(sessionId));
  pauseTimers.set(
    sessionId,
    window.setTimeout(() => runInBackground(saveEdits(sessionId)), TYPING_PAUSE_MS),
  );
}

/** Lets the edit replace this code. */
export function rebaseEdit(entryId: string, base: string) {
  const edit = useEdits.getState()[entryId];
  if (edit) useEdits.setState({ [entryId]: { ...edit, base } });
}

/** By entry, the code that is on its way to the backend. Its event comes before the reply, and is no clash. */
const beingStored = new Map<string, string>();

/** Whether the entry's stored code has changed under an edit, so that storing the edit would overwrite that change. */
export function hasClash({ entry_id, cell }: Entry, edits = useEdits.getState()): boolean {
  const edit = edits[entry_id];
  return edit?.base !== undefined && ![edit.base, edit.code, beingStored.get(entry_id)].includes(cell.code);
}

let saving: Promise<unknown> = Promise.resolve();

/** Saves run one after another, so a run that awaits this one uses the text that is on screen. Clashing edits stay. */
export function saveEdits(sessionId: string): Promise<void> {
  const saved = saving.then(async () => {
    for (const entryId of Object.keys(useEdits.getState())) await saveEdit(sessionId, entryId);
  });
  saving = saved.catch(() => undefined);
  return saved;
}

/** As `saveEdits`, but it fails if one of these entries, or for null any, has a clash. */
export async function saveEditsOrFail(sessionId: string, entryIds: string[] | null = null) {
  await saveEdits(sessionId);
  const clashing = (entryIds ?? Object.keys(useEdits.getState())).find((id) => isClashing(sessionId, id));
  if (clashing !== undefined) throw new Error(strings.chooseFirst(indexOfEntry(sessionId, clashing) + 1));
}

function isClashing(sessionId: string, entryId: string): boolean {
  const entry = entryId in useEdits.getState() ? findEntry(sessionId, entryId) : undefined;
  return entry !== undefined && hasClash(entry);
}

async function saveEdit(session_id: string, entry_id: string) {
  const edit = useEdits.getState()[entry_id];
  if (edit?.sessionId !== session_id || isClashing(session_id, entry_id)) return;
  const { code, base } = edit;
  beingStored.set(entry_id, code);
  try {
    await entryMirror.load(session_id, call("edit_cell", { session_id, entry_id, code, base_code: base }), putEntry);
    if (useEdits.getState()[entry_id]?.code === code) dropEdit(entry_id);
    else rebaseEdit(entry_id, code);
  } catch (error) {
    if (isRefusal(error, "not_found")) moveToPrompt(session_id, entry_id);
    // A cell that has changed elsewhere shows both versions, which says more than the refusal.
    else if (!isClashing(session_id, entry_id)) throw error;
  } finally {
    beingStored.delete(entry_id);
  }
}

/** Another program deleted the entry. Its text goes to the field under the notebook, and so does the typing. */
function moveToPrompt(sessionId: string, entryId: string) {
  const edit = useEdits.getState()[entryId];
  if (!edit) return;
  restoreDraft(sessionId, "cell", edit.code);
  dropEdit(entryId);
  const { id, caret } = useSelection.of(sessionId);
  if (id === entryId && caret) setSelection(sessionId, { id: PROMPT, caret: { at: "end" } });
  showError(new Error(strings.deletedElsewhere));
}
