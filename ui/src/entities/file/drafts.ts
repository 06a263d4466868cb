// Edits of text files that are not saved yet. They belong to the workspace, and outlast the tab and the window.
import { useShallow } from "zustand/react/shallow";
import { workspaceKey } from "@/entities/session/workspaces";
import { without } from "@/shared/state/collections";
import { isWithin } from "./paths";
import { persistedFileStore } from "./persistedFileStore";

export interface Draft {
  text: string;
  /** The file's stamp when the edit began, for detecting changes on disk. */
  stamp: string;
}

interface EditedFile {
  sessionId: string;
  path: string;
  version?: number;
}

export const useDrafts = persistedFileStore<Draft>("file-drafts");

/** A stored version has a key of its own, under which there never is a draft. */
export const keyOf = ({ sessionId, path, version }: EditedFile) =>
  JSON.stringify([workspaceKey(sessionId), path, version]);

export const hasDraft = (file: EditedFile) => keyOf(file) in useDrafts.getState();

export function setDraft(file: EditedFile, draft: Draft | null) {
  if (draft) useDrafts.setState({ [keyOf(file)]: draft });
  else useDrafts.setState((drafts) => without(drafts, keyOf(file)), true);
}

function pathsUnder(drafts: Record<string, Draft>, scope: string): string[] {
  const keys = Object.keys(drafts).map((key) => JSON.parse(key) as [string, string]);
  return keys.flatMap(([owner, path]) => (owner === scope ? [path] : [])).sort();
}

export const useDraftPaths = (sessionId: string) =>
  useDrafts(useShallow((drafts) => pathsUnder(drafts, workspaceKey(sessionId))));

/** Of that file, or of the files in that folder. */
export const draftPathsWithin = (sessionId: string, path: string) =>
  pathsUnder(useDrafts.getState(), workspaceKey(sessionId)).filter((draftPath) => isWithin(draftPath, path));

/** Moves drafts that are stored under a session's id to the folder that it works in, unless that has its own. */
export function adoptSessionDrafts(sessionId: string) {
  for (const path of pathsUnder(useDrafts.getState(), sessionId)) {
    if (hasDraft({ sessionId, path })) continue;
    const stored = JSON.stringify([sessionId, path, null]);
    setDraft({ sessionId, path }, useDrafts.getState()[stored] ?? null);
    useDrafts.setState((drafts) => without(drafts, stored), true);
  }
}
