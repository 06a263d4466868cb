// The file that the right pane shows.
import { create } from "zustand";
import { showTab, useTab } from "@/shared/navigation/tabs";
import type { Feature } from "@/shared/state/feature";

export type Side = "content" | "history";

export interface OpenedFile {
  path: string;
  /** Left out, the file as it is now. */
  version?: number;
  side: Side;
}

export const useOpened = create<{ file: OpenedFile | null; trail: OpenedFile[] }>(() => ({ file: null, trail: [] }));

export function openFile(path: string, side: Side = "content", version?: number) {
  useOpened.setState({ file: { path, side, version }, trail: [] });
  showTab("file");
}

/** Another side or version of the same file. */
export const turnTo = (change: Partial<OpenedFile>) =>
  useOpened.setState(({ file }) => ({ file: file && { ...file, ...change } }));

/** A step along a lineage, which can be taken back. */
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
