// A notebook's file as the user sees it, typing included: whether it is saved, saving it, and settling its conflicts.
import { useShallow } from "zustand/react/shallow";
import { saveNotebook, useNotebookFiles } from "@/entities/session/notebookFiles";
import { call } from "@/shared/api/backend";
import type { Entry, KeptSide, NotebookState } from "@/shared/api/bindings";
import { codeOf, dropEdit, hasClash, rebaseEdit, saveEdits, saveEditsOrFail, useEdits, useHasEdits } from "./edits";
import { putEntry } from "./reducer";
import { entryMirror, useEntries } from "./store";

/** Null for a session that is tied to no file, or whose file has not been asked about. It loads nothing. */
export function useSaveState(sessionId: string | null): NotebookState | null {
  const state = useNotebookFiles((files) => files[sessionId ?? ""]?.state ?? null);
  const hasEdits = useHasEdits(sessionId);
  const hasConflict = useConflictIds(sessionId).length > 0;
  if (state !== "saved" && state !== "unsaved") return state;
  if (hasConflict) return "conflict";
  return hasEdits ? "unsaved" : state;
}

/** The entries that were changed on both sides, from top to bottom. */
export function useConflictIds(sessionId: string | null): string[] {
  const conflicts = useNotebookFiles((files) => files[sessionId ?? ""]?.conflicts);
  const entries = useEntries.useOf(sessionId, (state) => state.entries);
  return useEdits(
    useShallow((edits) =>
      entries
        .filter((entry) => hasClash(entry, edits) || conflicts?.some(({ entry_id }) => entry_id === entry.entry_id))
        .map((entry) => entry.entry_id),
    ),
  );
}

export async function saveWithEdits(sessionId: string) {
  await saveEditsOrFail(sessionId);
  await saveNotebook(sessionId);
}

/** Settles a conflict between the stored cell and the file. */
export async function resolveFileConflict(session_id: string, entry_id: string, keep: KeptSide) {
  await saveEditsOrFail(session_id, [entry_id]);
  await call("resolve_conflict", { session_id, entry_id, keep });
}

/** Settles a clash between what is typed and the stored cell. With both, what is typed becomes a cell above. */
export async function resolveClash(session_id: string, entry: Entry, keep: KeptSide) {
  const { entry_id, cell } = entry;
  if (keep === "mine") {
    rebaseEdit(entry_id, cell.code);
    return saveEdits(session_id);
  }
  if (keep === "both") {
    const mine = { code: codeOf(entry), kind: cell.kind, language: cell.language };
    await entryMirror.load(session_id, call("insert_cell", { session_id, before: entry_id, ...mine }), putEntry);
  }
  dropEdit(entry_id);
}
