// The listings of the workspace's expanded folders, kept in step with the disk.
import { create } from "zustand";
import { currentSession, useSessions } from "@/entities/session/store";
import { findSession, ownerOfWorkspaceKey, workspaceKey } from "@/entities/session/workspaces";
import { call } from "@/shared/api/backend";
import type { AppEvent, FileEntry } from "@/shared/api/bindings";
import { useDocuments } from "@/shared/navigation/documents";
import { without } from "@/shared/state/collections";
import type { SessionFollower } from "@/shared/state/follower";
import { runInBackground } from "@/shared/state/notices";
import { persistedStore } from "@/shared/state/persisted";
import { adoptSessionDrafts } from "./drafts";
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

/** The open folders, by path. They stay as they are while the user moves between the sessions of one workspace. */
export const useWorkspace = create(() => ({ workspace: null as string | null, folders: new Map<string, Folder>() }));

/** For each workspace, the folders to expand when it is opened again. */
const useExpanded = persistedStore<string[]>("expanded-folders", ownerOfWorkspaceKey);

export const useFolder = (path: string) => useWorkspace(({ folders }) => folders.get(path));
export const useHasFiles = () => useWorkspace(({ folders }) => Boolean(folders.get(WORKSPACE_ROOT)?.items.length));

const openKey = () => workspaceKey(useSessions.getState().openId);

function expandedFolders(): string[] {
  const stored: unknown = useExpanded.getState()[openKey()];
  return Array.isArray(stored) ? stored.filter((path) => typeof path === "string") : [];
}

function rememberExpanded(paths: string[]) {
  if (paths.length > 0) useExpanded.setState({ [openKey()]: paths });
  else useExpanded.setState((all) => without(all, openKey()), true);
}

export function closeFolder(path: string) {
  useWorkspace.setState(({ folders }) => ({
    folders: new Map([...folders].filter(([folder]) => !isWithin(folder, path))),
  }));
  rememberExpanded(expandedFolders().filter((folder) => !isWithin(folder, path)));
}

const loadedCount = (path: string) => useWorkspace.getState().folders.get(path)?.limit ?? 0;

async function read(path: string, count: number, mayOpen: boolean) {
  const session = currentSession();
  if (!session) return;
  const limit = Math.min(Math.max(count, FILES_PER_PAGE), MAX_FILES);
  const { items, next } = await call("list_files", { session_id: session.session_id, path: path || null, limit });
  const { workspace, folders } = useWorkspace.getState();
  const before = folders.get(path);
  // Meanwhile the user may have left the workspace, closed the folder or asked for more of it.
  if (workspace !== session.workspace || (before ? before.limit > limit : !mayOpen)) return;
  useWorkspace.setState({ folders: new Map(folders).set(path, { items, hasMore: next !== null, limit }) });
}

/** Opens a folder, or shows more of an open one. */
export function readFolder(path: string) {
  if (path !== WORKSPACE_ROOT) rememberExpanded([...new Set([...expandedFolders(), path])]);
  return read(path, loadedCount(path) + FILES_PER_PAGE, true);
}

/** Expands the folders above a file. */
export async function revealInTree(path: string) {
  for (let folder = folderOf(path); folder !== WORKSPACE_ROOT; folder = folderOf(folder)) {
    if (!useWorkspace.getState().folders.has(folder)) await readFolder(folder);
  }
}

/** A folder that was open may have been deleted. */
function readOrClose(path: string, mayOpen: boolean) {
  const { workspace } = useWorkspace.getState();
  return read(path, loadedCount(path), mayOpen).catch(() => {
    if (useWorkspace.getState().workspace === workspace) closeFolder(path);
  });
}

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
    await Promise.all(due.map((path) => readOrClose(path, path === WORKSPACE_ROOT)));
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
  const shown = Object.values(useDocuments.getState().tabs).flatMap((tab) => (tab.kind === "file" ? [tab.path] : []));
  const open = useWorkspace.getState().folders.keys();
  const folders = [...new Set([WORKSPACE_ROOT, ...open, ...shown.map(folderOf)])].sort();
  if (JSON.stringify({ session_id, folders }) === JSON.stringify(watched)) return;
  if (watched.session_id !== null && watched.session_id !== session_id) sendWatchList(watched.session_id, []);
  if (session_id !== null) sendWatchList(session_id, folders);
  watched = { session_id, folders };
}

async function showOpenWorkspace() {
  const session = currentSession();
  const workspace = session?.workspace ?? null;
  if (session) adoptSessionDrafts(session.session_id);
  if (workspace === useWorkspace.getState().workspace) return updateWatchList();
  useWorkspace.setState({ workspace, folders: new Map() });
  await Promise.all([readFolder(WORKSPACE_ROOT), ...expandedFolders().map((path) => readOrClose(path, true))]);
}

export function followWorkspace() {
  useWorkspace.subscribe(updateWatchList);
  useDocuments.subscribe(({ tabs }, before) => tabs !== before.tabs && updateWatchList());
  addEventListener("focus", () => refreshSoon());
}

export const files: SessionFollower = {
  open: showOpenWorkspace,
  apply(event) {
    // The open session can be given another folder.
    if (event.type === "session_changed") runInBackground(showOpenWorkspace());
    if (findSession(event.session_id)?.workspace !== useWorkspace.getState().workspace) return;
    if (event.type === "files_changed") refreshSoon(event.folders);
    else if (REFRESH_EVENTS.has(event.type)) refreshSoon();
  },
};
