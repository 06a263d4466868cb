// Where each notebook file was scrolled to, so that it opens there again.
import { without } from "@/shared/state/collections";
import { persistedStore } from "@/shared/state/persisted";

/** By session, the entry at the top of the view. */
const usePlaces = persistedStore<string>("notebook-places", (sessionId) => sessionId);

export const placeIn = (sessionId: string): string | undefined => usePlaces.getState()[sessionId];

/** Null stands for the notebook's top. */
export function rememberPlace(sessionId: string, entryId: string | null) {
  usePlaces.setState((all) => (entryId === null ? without(all, sessionId) : { ...all, [sessionId]: entryId }), true);
}
