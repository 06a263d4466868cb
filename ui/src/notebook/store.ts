// The open session's notebook, and where the cursor is in it.
import { create } from "zustand";
import { call } from "../api/backend";
import type { Caret } from "../editor/Editor";
import type { Feature } from "../state/feature";
import { sessionView } from "../state/sessionView";
import { addPage, NO_ENTRIES, reduceEntries } from "./reducer";

const ENTRIES_AT_ONCE = 50;

export const view = sessionView(NO_ENTRIES, reduceEntries);
export const useEntries = view.store;

/** The field below the cells, which takes the place of an entry's id in the selection. */
export const PROMPT = "prompt";

interface Selection {
  id: string | null;
  /** Set while its text is being edited. */
  caret: Caret | undefined;
}

export const useSelection = create<Selection>(() => ({ id: null, caret: undefined }));
export const select = (id: string | null, caret?: Caret) => useSelection.setState({ id, caret });

export const loadEntries = (cursor: string | null) =>
  view.load(
    (session_id) => call("list_notebook", { session_id, cursor, order: "newest", limit: ENTRIES_AT_ONCE }),
    addPage,
  );

export const notebook: Feature = {
  open(sessionId) {
    view.show(sessionId);
    select(null);
    return loadEntries(null);
  },
  apply: view.apply,
};
