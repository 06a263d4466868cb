// The cells that were deleted or cut from each session's notebook, so that they can be brought back, also after a quit.
import { without } from "@/shared/state/collections";
import { persistedStore } from "@/shared/state/persisted";

const MAX_REMEMBERED = 100;

export interface Deleted {
  entryId: string;
  cellId: string;
  /** Earlier cells of the entry that had not ended. */
  earlierIds: string[];
  /** The entry that it stood before. */
  before?: string;
}

const NONE: Deleted[] = [];

/** By session, oldest first. */
const useAllDeleted = persistedStore<Deleted[]>("deleted-cells", (sessionId) => sessionId);

export const useDeleted = (sessionId: string | null) => useAllDeleted((all) => all[sessionId ?? ""] ?? NONE);
export const deletedIn = (sessionId: string) => useAllDeleted.getState()[sessionId] ?? NONE;

export function setDeleted(sessionId: string, deleted: Deleted[]) {
  if (deleted.length > 0) useAllDeleted.setState({ [sessionId]: deleted.slice(-MAX_REMEMBERED) });
  else useAllDeleted.setState((all) => without(all, sessionId), true);
}
