// Persisted stores whose entries belong to a file, such as unsaved edits, and move with it when it is renamed.
import { ownerOfWorkspaceKey, workspaceKey } from "@/entities/session/workspaces";
import { persistedStore } from "@/shared/state/persisted";
import { isWithin } from "./paths";

type Rename = (sessionId: string, from: string, to: string) => void;

const renames: Rename[] = [];

const scopeOf = (key: string) => (JSON.parse(key) as string[])[0] ?? "";

/** Each key is a list in JSON, with a session's id or a workspace's key first, and the file's path at `pathAt`. */
export function persistedFileStore<Value>(name: string, pathAt = 1) {
  const store = persistedStore<Value>(name, (key) => ownerOfWorkspaceKey(scopeOf(key)));
  renames.push((sessionId, from, to) => {
    const staying: Record<string, Value> = {};
    const moved: Record<string, Value> = {};
    for (const [key, value] of Object.entries(store.getState())) {
      const parts = JSON.parse(key) as unknown[];
      const path = parts[pathAt];
      const isSameWorkspace = workspaceKey(scopeOf(key)) === workspaceKey(sessionId);
      if (isSameWorkspace && typeof path === "string" && isWithin(path, from)) {
        moved[JSON.stringify(parts.with(pathAt, to + path.slice(from.length)))] = value;
      } else {
        staying[key] = value;
      }
    }
    store.setState({ ...staying, ...moved }, true);
  });
  return store;
}

/** Moves the entries of a renamed file, or of every file in a renamed folder. */
export const followRename: Rename = (sessionId, from, to) => {
  for (const rename of renames) rename(sessionId, from, to);
};
