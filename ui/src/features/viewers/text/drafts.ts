// Edits that are not saved yet. They outlast the viewer and the window.
import { useShallow } from "zustand/react/shallow";
import { isWithin } from "@/entities/file/paths";
import { persistedFileStore } from "@/entities/file/persistedFileStore";
import { without } from "@/shared/state/collections";
import type { Source } from "../contents";

export interface Draft {
  text: string;
  /** The file's stamp when the edit began, for detecting changes on disk. */
  stamp: string;
}

export const useDrafts = persistedFileStore<Draft>("file-drafts");

/** A stored version has a key of its own, under which there never is a draft. */
export const keyOf = ({ sessionId, path, version }: Omit<Source, "revision">) =>
  JSON.stringify([sessionId, path, version]);

export const hasDraft = (source: Source) => keyOf(source) in useDrafts.getState();

export function setDraft(source: Omit<Source, "revision">, draft: Draft | null) {
  if (draft) useDrafts.setState({ [keyOf(source)]: draft });
  else useDrafts.setState((drafts) => without(drafts, keyOf(source)), true);
}

function pathsIn(drafts: Record<string, Draft>, sessionId: string): string[] {
  const keys = Object.keys(drafts).map((key) => JSON.parse(key) as [string, string]);
  return keys.flatMap(([owner, path]) => (owner === sessionId ? [path] : [])).sort();
}

export const useDraftPaths = (sessionId: string) => useDrafts(useShallow((drafts) => pathsIn(drafts, sessionId)));

/** Of that file, or of the files in that folder. */
export const draftPathsWithin = (sessionId: string, path: string) =>
  pathsIn(useDrafts.getState(), sessionId).filter((draftPath) => isWithin(draftPath, path));
