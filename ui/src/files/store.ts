// The workspace's folders that are in view, and how files get there.
import { create } from "zustand";
import { call, pickFiles, watchDrops } from "../api/backend";
import type { AppEvent, FileEntry } from "../api/bindings";
import { ensureSession, useSessions } from "../sessions/store";
import { without } from "../state/collections";
import type { Feature } from "../state/feature";
import { attempt } from "../state/notices";
import { sessionView } from "../state/sessionView";
import { strings } from "./strings";

export const TOP = "";
const FILES_AT_ONCE = 200;
const REFRESH_MS = 150;
const MAY_WRITE = new Set<AppEvent["type"]>(["notebook_cell_finished", "step", "turn_finished", "session_changed"]);

interface Folder {
  items: FileEntry[];
  next: string | null;
}

interface Workspace {
  /** The open ones, by path. */
  folders: Record<string, Folder>;
  /** Since the last question. */
  added: string[];
}

const view = sessionView<Workspace>({ folders: {}, added: [] }, (workspace) => workspace);
export const useWorkspace = view.store;
export const useArrivals = create(() => ({ hovering: false, copying: 0 }));

export const useHasFiles = () => useWorkspace(({ folders }) => Boolean(folders[TOP]?.items.length));
export const forgetAdded = () => useWorkspace.setState({ added: [] });
export const closeFolder = (path: string) =>
  useWorkspace.setState(({ folders }) => ({ folders: without(folders, path) }));

export const readFolder = (path: string, cursor: string | null = null) =>
  view.load(
    (session_id) => call("list_files", { session_id, path: path || null, cursor, limit: FILES_AT_ONCE }),
    (workspace, { items, next }) => {
      const earlier = cursor === null ? [] : (workspace.folders[path]?.items ?? []);
      return { ...workspace, folders: { ...workspace.folders, [path]: { items: [...earlier, ...items], next } } };
    },
  );

let timer: number | undefined;

function refreshSoon() {
  timer ??= window.setTimeout(() => {
    timer = undefined;
    // A cell may have deleted a folder that is open.
    for (const path of new Set([TOP, ...Object.keys(useWorkspace.getState().folders)])) {
      readFolder(path).catch(() => closeFolder(path));
    }
  }, REFRESH_MS);
}

export const files: Feature = {
  open(sessionId) {
    view.show(sessionId);
    return readFolder(TOP);
  },
  apply(event) {
    if (MAY_WRITE.has(event.type) && event.session_id === useSessions.getState().openId) refreshSoon();
  },
};

async function addFiles(paths: string[]) {
  if (paths.length === 0) return;
  useArrivals.setState(({ copying }) => ({ copying: copying + 1 }));
  try {
    await ensureSession();
    await view.load(
      (session_id) => call("add_files", { session_id, paths }),
      (workspace, { files }) => ({ ...workspace, added: [...workspace.added, ...files] }),
    );
  } finally {
    useArrivals.setState(({ copying }) => ({ copying: copying - 1 }));
    refreshSoon();
  }
}

export const browseForFiles = async () => addFiles(await pickFiles(strings.dialog));

export function acceptDrops() {
  // Other programs change the workspace too, while the window is behind them.
  addEventListener("focus", refreshSoon);
  return watchDrops(
    (hovering) => useArrivals.setState({ hovering }),
    (paths) => attempt(addFiles(paths)),
  );
}
