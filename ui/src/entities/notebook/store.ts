// The open session's notebook, and where the cursor is in it.
import { create } from "zustand";
import { call } from "@/shared/api/backend";
import type { Entry, Language, Page } from "@/shared/api/bindings";
import type { Caret } from "@/shared/editor/Editor";
import { showTab } from "@/shared/navigation/tabs";
import type { SessionFollower } from "@/shared/state/follower";
import { reversePager, rowRevealer } from "@/shared/state/paging";
import { sessionView } from "@/shared/state/sessionView";
import { addPage, NO_ENTRIES, reduceEntries } from "./reducer";

const ENTRIES_PER_PAGE = 50;
/** An imported notebook of up to this many entries is read whole, so that it can open at its top. */
const MAX_FROM_TOP = 300;

export const notebookView = sessionView(NO_ENTRIES, reduceEntries);
export const useEntries = notebookView.store;

/** The selection's id when the prompt below the cells is selected. */
export const PROMPT = "prompt";

interface Selection {
  id: string | null;
  /** Set while its text is being edited. */
  caret: Caret | undefined;
}

export const useSelection = create<Selection>(() => ({ id: null, caret: undefined }));
export const select = (id: string | null, caret?: Caret) => useSelection.setState({ id, caret });

/** The entries whose outputs are hidden. */
export const useFolded = create<Record<string, boolean>>(() => ({}));
export const toggleFolded = (entryId: string) => useFolded.setState((all) => ({ [entryId]: !all[entryId] }));

/** The kernel whose restart waits to be confirmed. */
export const useRestarting = create<{ language: Language | null }>(() => ({ language: null }));

export const areImported = (entries: Entry[]) => entries.every(({ cell }) => cell.origin === "import");

async function readEntries(session_id: string, cursor: string | null, limit: number): Promise<Page<Entry>> {
  const page = await call("list_notebook", { session_id, cursor, order: "newest", limit });
  if (cursor !== null || page.next === null || !areImported(page.items)) return page;
  // An import spaces its entries evenly, so the positions tell how many there are.
  const [top] = (await call("list_notebook", { session_id, order: "oldest", limit: 1 })).items;
  const [first = 0, last = 0, lastButOne = 0] = [top, ...page.items].map((entry) => entry?.position);
  if (last - first >= MAX_FROM_TOP * (last - lastButOne)) return page;
  const { items, next } = await readEntries(session_id, page.next, MAX_FROM_TOP);
  return { items: [...page.items, ...items], next };
}

const loadEntries = (cursor: string | null, limit: number) =>
  notebookView.load((session_id) => readEntries(session_id, cursor, limit), addPage);

const pages = reversePager(loadEntries, () => useEntries.getState().next);
export const loadEarlier = () => pages.earlier(ENTRIES_PER_PAGE);

const entryOf = (id: string) =>
  useEntries.getState().entries.find(({ entry_id, cell }) => entry_id === id || cell.cell_id === id)?.entry_id;

export const entryRevealer = rowRevealer(pages, entryOf);

/** Scrolls to an entry, given its id or its cell's, and selects it. Returns false if it is not in the notebook. */
export async function revealEntry(entryId: string): Promise<boolean> {
  showTab("notebook");
  const found = await entryRevealer.reveal(entryId);
  if (found) select(entryOf(entryId) ?? null);
  return found;
}

export const notebook: SessionFollower = {
  open(sessionId) {
    notebookView.show(sessionId);
    select(null);
    entryRevealer.forget();
    return pages.open(ENTRIES_PER_PAGE);
  },
  apply: notebookView.apply,
};
