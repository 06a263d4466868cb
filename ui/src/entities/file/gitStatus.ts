// What git says of the workspace's files, kept current.
import { create } from "zustand";
import { currentSession } from "@/entities/session/store";
import { call } from "@/shared/api/backend";
import type { GitFileStatus, GitStatus } from "@/shared/api/bindings";
import { useNotebookFiles } from "@/entities/session/notebookFiles";
import { folderOf, WORKSPACE_ROOT } from "./paths";
import { useWorkspace } from "./store";

const DEBOUNCE_MS = 150;

/** A folder that holds changed files is `changed`. */
export type GitMark = GitFileStatus | "changed";

export interface GitMarks {
  isRepository: boolean;
  branch: string | null;
  byPath: Map<string, GitMark>;
  /** The folders whose status holds for everything in them. */
  wholeFolders: Set<string>;
}

export function marksOf(status: Pick<GitStatus, "branch" | "files"> | null): GitMarks {
  const byPath = new Map<string, GitMark>();
  const wholeFolders = new Set<string>();
  for (const file of status?.files ?? []) {
    byPath.set(file.path, file.status);
    if (file.folder) wholeFolders.add(file.path);
    if (file.status === "ignored") continue;
    for (let above = folderOf(file.path); above !== WORKSPACE_ROOT && !byPath.has(above); above = folderOf(above)) {
      byPath.set(above, "changed");
    }
  }
  return { isRepository: status !== null, branch: status?.branch ?? null, byPath, wholeFolders };
}

export function markOf({ byPath, wholeFolders }: GitMarks, path: string): GitMark | undefined {
  if (byPath.has(path)) return byPath.get(path);
  for (let above = folderOf(path); above !== WORKSPACE_ROOT; above = folderOf(above)) {
    if (wholeFolders.has(above)) return byPath.get(above);
  }
  return undefined;
}

export const useGitMarks = create(() => marksOf(null));

let isDue = false;
let isAsking = false;

/** One call at a time, since git can be slow in a large repository. Without an answer, files have no marks. */
export async function refreshGitMarks() {
  isDue = true;
  if (isAsking) return;
  isAsking = true;
  while (isDue) {
    await new Promise((resume) => setTimeout(resume, DEBOUNCE_MS));
    isDue = false;
    const session = currentSession();
    if (!session?.in_place) continue;
    const status = await call("git_status", { session_id: session.session_id }).catch(() => null);
    if (currentSession()?.workspace === session.workspace) useGitMarks.setState(marksOf(status), true);
  }
  isAsking = false;
}

export function followGitStatus() {
  // The listing is read again after every change and every cell, and when the window gets the focus.
  useWorkspace.subscribe(({ workspace }, before) => {
    if (workspace !== before.workspace) useGitMarks.setState(marksOf(null), true);
    void refreshGitMarks();
  });
  useNotebookFiles.subscribe(refreshGitMarks);
}
