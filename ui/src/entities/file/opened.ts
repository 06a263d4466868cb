// The file that the right pane shows.
import { create } from "zustand";
import { showTab, useTab } from "@/shared/navigation/tabs";
import type { Feature } from "@/shared/state/feature";

export type Side = "content" | "history";

export interface OpenedFile {
  path: string;
  /** Undefined means the current file on disk. */
  version?: number;
  side: Side;
}

export const useOpened = create<{ file: OpenedFile | null; trail: OpenedFile[] }>(() => ({ file: null, trail: [] }));

export function openFile(path: string, side: Side = "content", version?: number) {
  useOpened.setState({ file: { path, side, version }, trail: [] });
  showTab("file");
}

/** Changes the tab, version or path of the open file, and keeps the back stack. */
export const turnTo = (change: Partial<OpenedFile>) =>
  useOpened.setState(({ file }) => ({ file: file && { ...file, ...change } }));

/** Opens a related version in the history tab. `goBack` returns to the previous file. */
export const leadOn = (path: string, version: number) =>
  useOpened.setState(({ file, trail }) => ({
    file: { path, version, side: "history" },
    trail: file ? [...trail, file] : trail,
  }));

export const goBack = () =>
  useOpened.setState(({ file, trail }) => ({ file: trail.at(-1) ?? file, trail: trail.slice(0, -1) }));

export function closeFile() {
  useOpened.setState({ file: null, trail: [] });
  if (useTab.getState() === "file") showTab("notebook");
}

export const opened: Feature = { open: async () => closeFile(), apply: () => undefined };
