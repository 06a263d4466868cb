// The listings of the workspace's expanded folders, kept in step with the disk.
import { useSessions } from "@/entities/session/store";
import { call } from "@/shared/api/backend";
import type { AppEvent, FileEntry } from "@/shared/api/bindings";
import type { SessionFollower } from "@/shared/state/follower";
import { sessionView } from "@/shared/state/sessionView";
import { useOpenFile } from "./openFile";
import { folderOf, isWithin, WORKSPACE_ROOT } from "./paths";

const FILES_PER_PAGE = 200;
/** As many as one page can hold, so that a folder is read again in one call. */
export const MAX_FILES = 1000;
const REFRESH_MS = 250;
/** These events also trigger a refresh, since file watchers see no changes on a network drive. */
const REFRESH_EVENTS = new Set<AppEvent["type"]>(["notebook_cell_finished", "turn_finished", "session_changed"]);

interface Folder {
  items: FileEntry[];
  hasMore: boolean;
  /** How many were asked for. */
  limit: number;
}

/** The open folders, by path. */
const view = sessionView({ folders: new Map<string, Folder>() }, (workspace) => workspace);
export const useWorkspace = view.store;

export const useFolder = (path: string) => useWorkspace(({ folders }) => folders.get(path));
export const useHasFiles = () => useWorkspace(({ folders }) => Boolean(folders.get(WORKSPACE_ROOT)?.items.length));

export const closeFolder = (path: string) =>
  useWorkspace.setState(({ folders }) => ({
    folders: new Map([...folders].filter(([folder]) => !isWithin(folder, path))),
  }));

const loadedCount = (path: string) => useWorkspace.getState().folders.get(path)?.limit ?? 0;

function read(path: string, count: number, mayOpen: boolean) {
  const limit = Math.min(Math.max(count, FILES_PER_PAGE), MAX_FILES);
  return view.load(
    (session_id) => call("list_files", { session_id, path: path || null, limit }),
    ({ folders }, { items, next }) => {
      const before = folders.get(path);
      // While a refresh is under way, the user may close the folder or ask for more of it.
      const isStale = before ? before.limit > limit : !mayOpen;
      return { folders: isStale ? folders : new Map(folders).set(path, { items, hasMore: next !== null, limit }) };
    },
  );
}

/** Opens a folder, or shows more of an open one. */
export const readFolder = (path: string) => read(path, loadedCount(path) + FILES_PER_PAGE, true);

const changed = new Set<string>();
let isRefreshing = false;

/** One round at a time, so that a huge folder which keeps changing does not pile up calls. */
async function refresh() {
  isRefreshing = true;
  while (changed.size > 0) {
    await new Promise((resume) => setTimeout(resume, REFRESH_MS));
    const due = [...changed].filter((path) => path === WORKSPACE_ROOT || useWorkspace.getState().folders.has(path));
    changed.clear();
    // Always refresh something: the viewer reloads on this store's changes, even for a file in a collapsed folder.
    if (due.length === 0) due.push(WORKSPACE_ROOT);
    // A folder that is open may have been deleted.
    await Promise.all(
      due.map((path) => read(path, loadedCount(path), path === WORKSPACE_ROOT).catch(() => closeFolder(path))),
    );
  }
  isRefreshing = false;
}

export function refreshSoon(folders: Iterable<string> = [WORKSPACE_ROOT, ...useWorkspace.getState().folders.keys()]) {
  for (const path of folders) changed.add(path);
  if (!isRefreshing) void refresh();
}

let watched = { session_id: null as string | null, folders: [] as string[] };
let watching: Promise<unknown> = Promise.resolve();

/** Calls are chained, since they could overtake each other. If one fails, cells and focus still trigger refreshes. */
function sendWatchList(session_id: string, folders: string[]) {
  watching = watching
    .then(() => call("watch_files", { session_id, folders }))
    // A file may have arrived after a folder was read, and before it was watched.
    .then(() => refreshSoon(folders))
    .catch(() => undefined);
}

function updateWatchList() {
  const session_id = useSessions.getState().openId;
  const { file } = useOpenFile.getState();
  const open = useWorkspace.getState().folders.keys();
  const folders = [...new Set([WORKSPACE_ROOT, ...open, file ? folderOf(file.path) : WORKSPACE_ROOT])].sort();
  if (JSON.stringify({ session_id, folders }) === JSON.stringify(watched)) return;
  if (watched.session_id !== null && watched.session_id !== session_id) sendWatchList(watched.session_id, []);
  if (session_id !== null) sendWatchList(session_id, folders);
  watched = { session_id, folders };
}

export function followWorkspace() {
  useWorkspace.subscribe(updateWatchList);
  useOpenFile.subscribe(updateWatchList);
  addEventListener("focus", () => refreshSoon());
}

export const files: SessionFollower = {
  open(sessionId) {
    view.show(sessionId);
    updateWatchList();
    return readFolder(WORKSPACE_ROOT);
  },
  apply(event) {
    if (event.session_id !== useSessions.getState().openId) return;
    if (event.type === "files_changed") refreshSoon(event.folders);
    else if (REFRESH_EVENTS.has(event.type)) refreshSoon();
  },
};
