// What git says of the workspace's files, kept current.
import { create } from "zustand";
import { folderOf, WORKSPACE_ROOT } from "./paths";

type GitFileStatus = "modified" | "added" | "untracked" | "deleted" | "conflicted" | "ignored";
type GitStatus = { branch: string | null; files: { path: string; status: GitFileStatus; folder: boolean }[] };

/** A folder that holds changed files is `changed`. */
export type GitMark = GitFileStatus | "changed";

export interface GitMarks {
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
  return { branch: status?.branch ?? null, byPath, wholeFolders };
}

export function markOf({ byPath, wholeFolders }: GitMarks, path: string): GitMark | undefined {
  if (byPath.has(path)) return byPath.get(path);
  for (let above = folderOf(path); above !== WORKSPACE_ROOT; above = folderOf(above)) {
    if (wholeFolders.has(above)) return byPath.get(above);
  }
  return undefined;
}

export const useGitMarks = create(() => marksOf(null));
