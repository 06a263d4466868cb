// The notebooks on screen, and where the cursor is in each.
import { create } from "zustand";
import { loadRequests } from "@/entities/session/requests";
import { call } from "@/shared/api/backend";
import type { Entry, Language, Order } from "@/shared/api/bindings";
import { unlessGone } from "@/shared/api/refusal";
import type { Caret } from "@/shared/editor/Editor";
import { showTab } from "@/shared/navigation/tabs";
import { runInBackground } from "@/shared/state/notices";
import { reversePager, rowRevealer } from "@/shared/state/paging";
import { sessionMirror } from "@/shared/state/sessionMirror";
import { sessionStore } from "@/shared/state/sessionStore";
import { useOpenSessionId } from "@/shared/state/shownSessions";
import { addPage, NO_ENTRIES, putOutputs, reduceEntries } from "./reducer";
import { sessionOf } from "./session";

/** The first page fills the screen, so it comes with its figures. */
const FIRST_PAGE = { limit: 20, max_output_bytes: 500_000 };
/** The other pages come without larger outputs, which are fetched when their cells come near the view. */
const LATER_PAGE = { limit: 500, max_output_bytes: 2000 };
/** The other pages are read once the first has been painted. */
const LATER_PAGES_DELAY_MS = 150;
/** How many entries on each side of one that is drawn get their outputs too. */
const OUTPUTS_AHEAD = 10;

export const entryMirror = sessionMirror(NO_ENTRIES, reduceEntries, start);
export const useEntries = entryMirror.use;

export const entriesIn = (sessionId: string | null) => useEntries.of(sessionId).entries;
export const findEntry = (sessionId: string | null, entryId: string | null | undefined) =>
  entriesIn(sessionId).find((entry) => entry.entry_id === entryId);
/** From 0, or -1 if the notebook has no such entry. */
export const indexOfEntry = (sessionId: string | null, entryId: string | null | undefined) =>
  entriesIn(sessionId).findIndex((entry) => entry.entry_id === entryId);

/** The selection's id when the prompt below the cells is selected. */
export const PROMPT = "prompt";
/** The selection's id when the last cell has just been deleted. The keys for cells then still work. */
export const NO_CELL = "no-cell";

export interface Selection {
  id: string | null;
  /** Set while its text is being edited. */
  caret?: Caret;
  /** The other end of a range of selected entries. */
  anchorId?: string;
  /** Leaves the focus where it is, such as in the field for finding text. */
  keepsFocus?: boolean;
}

export const useSelection = sessionStore<Selection>({ id: null });
export const setSelection = (sessionId: string | null, selection: Selection) =>
  useSelection.update(sessionId, () => selection);
/** In the open session. */
export const select = (id: string | null, caret?: Caret) => setSelection(useOpenSessionId.getState(), { id, caret });

/** The index of the first selected entry, and the index after the last. */
export function selectedRange(ids: string[], { id, anchorId }: Selection): [number, number] {
  const head = ids.indexOf(id ?? "");
  if (head < 0) return [0, 0];
  const anchor = ids.indexOf(anchorId ?? "");
  return anchor < 0 ? [head, head + 1] : [Math.min(head, anchor), Math.max(head, anchor) + 1];
}

export function selectedEntries(sessionId: string | null): Entry[] {
  const entries = entriesIn(sessionId);
  const ids = entries.map((entry) => entry.entry_id);
  return entries.slice(...selectedRange(ids, useSelection.of(sessionId)));
}

/** The kernel whose restart waits to be confirmed. */
export const useRestarting = create<{ language: Language | null }>(() => ({ language: null }));

/** A file or an import opens at its top. Any other notebook opens at its end, where the work stopped. */
async function readFirstPage(session_id: string) {
  const read = async (order: Order) => ({
    page: await call("list_notebook", { session_id, order, ...FIRST_PAGE }),
    startsAtTop: order === "oldest",
  });
  if (sessionOf(session_id)?.notebook_path) return read("oldest");
  const end = await read("newest");
  const { items, next } = end.page;
  if (items.length === 0 || items.some(({ cell }) => cell.origin !== "import")) return end;
  return next === null ? { ...end, startsAtTop: true } : read("oldest");
}

function readPage(session_id: string, cursor: string | null): Promise<unknown> {
  if (cursor === null) {
    return entryMirror.load(session_id, readFirstPage(session_id), (state, { page, startsAtTop }) =>
      addPage({ ...state, startsAtTop }, page),
    );
  }
  const order = useEntries.of(session_id).startsAtTop ? "oldest" : "newest";
  return entryMirror.load(session_id, call("list_notebook", { session_id, cursor, order, ...LATER_PAGE }), addPage);
}

const pagers = new Map<string | null, ReturnType<typeof createPager>>();

function createPager(sessionId: string) {
  const pages = reversePager(
    (cursor) => readPage(sessionId, cursor),
    () => useEntries.of(sessionId).next,
  );
  return { pages, revealer: rowRevealer(pages, (id) => entryOf(sessionId, id)) };
}

export function pagerOf(sessionId: string) {
  const pager = pagers.get(sessionId) ?? createPager(sessionId);
  pagers.set(sessionId, pager);
  return pager;
}

function start(sessionId: string): Promise<unknown> {
  const { pages, revealer } = pagerOf(sessionId);
  revealer.forget();
  return Promise.all([pages.open(FIRST_PAGE.limit), loadRequests(sessionId)]);
}

/** Settles once every entry is loaded, though not every output. */
export async function loadWholeNotebook(sessionId: string) {
  await entryMirror.started(sessionId);
  while (useEntries.of(sessionId).next !== null) await pagerOf(sessionId).pages.earlier(LATER_PAGE.limit);
}

/** Returns a function that calls it off. */
export function loadWholeNotebookSoon(sessionId: string): () => void {
  const timer = setTimeout(() => runInBackground(loadWholeNotebook(sessionId).catch(unlessGone)), LATER_PAGES_DELAY_MS);
  return () => clearTimeout(timer);
}

const cellsBeingFetched = new Set<string>();

/** Fetches the outputs that this entry, and those near it, were listed without. */
export function loadOutputsNear(session_id: string, index: number) {
  const near = entriesIn(session_id).slice(Math.max(0, index - OUTPUTS_AHEAD), index + OUTPUTS_AHEAD + 1);
  for (const { cell, omitted_bytes } of near) {
    const { cell_id } = cell;
    if (omitted_bytes === 0 || cellsBeingFetched.has(cell_id)) continue;
    cellsBeingFetched.add(cell_id);
    const fetching = call("get_cell", { session_id, cell_id })
      .then((full) => entryMirror.update(session_id, (state) => putOutputs(state, full)), unlessGone)
      .finally(() => cellsBeingFetched.delete(cell_id));
    runInBackground(fetching);
  }
}

const entryOf = (sessionId: string, id: string) =>
  entriesIn(sessionId).find(({ entry_id, cell }) => entry_id === id || cell.cell_id === id)?.entry_id;

/** Scrolls to an entry, given its id or its cell's, and moves no focus. Returns its id, if it is in the notebook. */
export async function scrollToEntry(sessionId: string, id: string): Promise<string | undefined> {
  await entryMirror.started(sessionId);
  return (await pagerOf(sessionId).revealer.reveal(id)) ? entryOf(sessionId, id) : undefined;
}

/** Shows the open session's notebook, scrolls to an entry and selects it. Returns false if it is not there. */
export async function revealEntry(id: string): Promise<boolean> {
  const sessionId = useOpenSessionId.getState();
  if (sessionId === null) return false;
  showTab("notebook");
  const entryId = await scrollToEntry(sessionId, id);
  if (entryId !== undefined) setSelection(sessionId, { id: entryId });
  return entryId !== undefined;
}

export const notebook = entryMirror.follower;
