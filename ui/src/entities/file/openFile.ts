// The file that the right pane shows.
import { create } from "zustand";
import { showTab, useTab } from "@/shared/navigation/tabs";
import type { SessionFollower } from "@/shared/state/follower";

export type FileTab = "content" | "history";

export interface OpenedFile {
  path: string;
  /** Undefined means the current file on disk. */
  version?: number;
  tab: FileTab;
}

export const useOpenFile = create<{ file: OpenedFile | null; backStack: OpenedFile[] }>(() => ({
  file: null,
  backStack: [],
}));

export function openFile(path: string, tab: FileTab = "content", version?: number) {
  useOpenFile.setState({ file: { path, tab, version }, backStack: [] });
  showTab("file");
}

/** Changes the tab, version or path of the open file, and keeps the back stack. */
export const updateOpenFile = (change: Partial<OpenedFile>) =>
  useOpenFile.setState(({ file }) => ({ file: file && { ...file, ...change } }));

/** Opens a related version in the history tab. `goBack` returns to the previous file. */
export const openRelatedVersion = (path: string, version: number) =>
  useOpenFile.setState(({ file, backStack }) => ({
    file: { path, version, tab: "history" },
    backStack: file ? [...backStack, file] : backStack,
  }));

export const goBack = () =>
  useOpenFile.setState(({ file, backStack }) => ({
    file: backStack.at(-1) ?? file,
    backStack: backStack.slice(0, -1),
  }));

export function closeFile() {
  useOpenFile.setState({ file: null, backStack: [] });
  if (useTab.getState() === "file") showTab("notebook");
}

export const openFileFollower: SessionFollower = { open: async () => closeFile(), apply: () => undefined };
