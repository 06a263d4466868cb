// Changes to cells that are typed but not yet stored.
import { restoreDraft } from "@/entities/session/drafts";
import { call } from "@/shared/api/backend";
import type { Entry } from "@/shared/api/bindings";
import { unlessGone } from "@/shared/api/refusal";
import { without } from "@/shared/state/collections";
import { persistedStore } from "@/shared/state/persisted";
import { putEntry } from "./reducer";
import { entryMirror } from "./store";

/** By entry. An edit stays here until it is stored, so a refusal loses nothing. */
const useEdits = persistedStore<{ sessionId: string; code: string }>("cell-edits");

export const useEdit = (entryId: string) => useEdits((edits) => edits[entryId]?.code);
/** An entry's code, including its unsaved edit. */
export const codeOf = ({ entry_id, cell }: Entry) => useEdits.getState()[entry_id]?.code ?? cell.code;
export const edit = (sessionId: string, entryId: string, code: string) =>
  useEdits.setState({ [entryId]: { sessionId, code } });
const dropEdit = (entryId: string) => useEdits.setState((edits) => without(edits, entryId), true);

let saving: Promise<unknown> = Promise.resolve();

/** Saves run one after another, so a run that awaits this one uses the text that is on screen. */
export function saveEdits(sessionId: string): Promise<void> {
  const saved = saving.then(() => save(sessionId));
  saving = saved.catch(() => undefined);
  return saved;
}

async function save(session_id: string) {
  for (const [entry_id, { sessionId, code }] of Object.entries(useEdits.getState())) {
    if (sessionId !== session_id) continue;
    const request = call("edit_cell", { session_id, entry_id, code });
    await entryMirror.load(session_id, request, putEntry).catch((error: unknown) => {
      unlessGone(error);
      // Another program deleted the entry. The text goes to the field under the notebook.
      if (useEdits.getState()[entry_id]?.code === code) restoreDraft(session_id, "cell", code);
    });
    if (useEdits.getState()[entry_id]?.code === code) dropEdit(entry_id);
  }
}
