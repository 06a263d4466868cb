// The notebooks on screen, and where the cursor is in each.
import { create } from "zustand";
import { loadRequests } from "@/entities/session/requests";
import { call } from "@/shared/api/backend";
import type { Entry, Language, Page } from "@/shared/api/bindings";
import type { Caret } from "@/shared/editor/Editor";
import { showTab } from "@/shared/navigation/tabs";
import { reversePager, rowRevealer } from "@/shared/state/paging";
import { sessionMirror } from "@/shared/state/sessionMirror";
import { sessionStore } from "@/shared/state/sessionStore";
import { useOpenSessionId } from "@/shared/state/shownSessions";
import { addPage, NO_ENTRIES, reduceEntries } from "./reducer";

const ENTRIES_PER_PAGE = 50;
/** An imported notebook of up to this many entries is read whole, so that it can open at its top. */
const MAX_FROM_TOP = 300;

export const entryMirror = sessionMirror(NO_ENTRIES, reduceEntries, start);
export const useEntries = entryMirror.use;

/** The selection's id when the prompt below the cells is selected. */
export const PROMPT = "prompt";

interface Selection {
  id: string | null;
  /** Set while its text is being edited. */
  caret: Caret | undefined;
}

export const useSelection = sessionStore<Selection>({ id: null, caret: undefined });
export const select = (id: string | null, caret?: Caret) =>
  useSelection.update(useOpenSessionId.getState(), () => ({ id, caret }));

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

const pagers = new Map<string | null, ReturnType<typeof createPager>>();

function createPager(sessionId: string) {
  const pages = reversePager(
    (cursor, limit) => entryMirror.load(sessionId, readEntries(sessionId, cursor, limit), addPage),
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
  return Promise.all([pages.open(ENTRIES_PER_PAGE), loadRequests(sessionId)]);
}

export const loadEarlier = (sessionId: string) => pagerOf(sessionId).pages.earlier(ENTRIES_PER_PAGE);

const entryOf = (sessionId: string, id: string) =>
  useEntries.of(sessionId).entries.find(({ entry_id, cell }) => entry_id === id || cell.cell_id === id)?.entry_id;

/** Scrolls to an entry, given its id or its cell's, and selects it. Returns false if it is not in the notebook. */
export async function revealEntry(entryId: string): Promise<boolean> {
  const sessionId = useOpenSessionId.getState();
  if (sessionId === null) return false;
  showTab("notebook");
  await entryMirror.started(sessionId);
  const found = await pagerOf(sessionId).revealer.reveal(entryId);
  if (found) select(entryOf(sessionId, entryId) ?? null);
  return found;
}

export const notebook = entryMirror.follower;
