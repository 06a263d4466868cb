// Edits that are not saved yet. They outlast the viewer and the window.
import { without } from "../../state/collections";
import { firstInKey, kept } from "../../state/kept";
import type { Source } from "../contents";

export interface Draft {
  text: string;
  /** Of the file when the edit began. */
  stamp: string;
}

export const useDrafts = kept<Draft>("file-drafts", firstInKey);

/** A stored version has a key of its own, under which there never is a draft. */
export const keyOf = ({ sessionId, path, version }: Source) => JSON.stringify([sessionId, path, version]);

export const hasDraft = (source: Source) => keyOf(source) in useDrafts.getState();

export function setDraft(source: Source, draft: Draft | null) {
  if (draft) useDrafts.setState({ [keyOf(source)]: draft });
  else useDrafts.setState((drafts) => without(drafts, keyOf(source)), true);
}
