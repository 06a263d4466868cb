// Messages sent during a turn. Each is either stored by the turn or given back to the composer.
import { create } from "zustand";
import { restoreDraft } from "@/entities/session/drafts";
import { useSessions } from "@/entities/session/store";
import { call } from "@/shared/api/backend";
import { isRefusal } from "@/shared/api/refusal";
import { without } from "@/shared/state/collections";
import type { Feature } from "@/shared/state/feature";
import { kept } from "@/shared/state/kept";
import { useHistory } from "./store";

interface Pending {
  sessionId: string;
  turnId: string | undefined;
  text: string;
  sentAt: number;
}

/** Persisted, since a long cell can delay a message until after the window is closed. */
export const usePending = kept<Pending>("steering");

/** The messages whose `steer` call is still in flight. Any others were sent before this page loaded. */
const awaited = new Set<string>();

const useReturnedIn = create<Record<string, true>>(() => ({}));
export const useReturned = (sessionId: string | null) => useReturnedIn((all) => sessionId !== null && sessionId in all);

const forget = (id: string) => usePending.setState((all) => without(all, id), true);

function giveBack(sessionId: string, text: string) {
  restoreDraft(sessionId, "question", text);
  useReturnedIn.setState({ [sessionId]: true });
}

export async function steer(sessionId: string, text: string) {
  // Not `randomUUID`, which a page served over plain HTTP lacks.
  const id = crypto.getRandomValues(new Uint32Array(4)).join("-");
  const turnId = useHistory.getState().exchanges.at(-1)?.turn.turn_id;
  awaited.add(id);
  usePending.setState({ [id]: { sessionId, turnId, text, sentAt: Date.now() } });
  try {
    await call("steer", { session_id: sessionId, text });
  } catch (refusal) {
    // The turn has ended. Do not send the text as a new question: the user may just have stopped the turn.
    if (!isRefusal(refusal, "not_found")) throw refusal;
    giveBack(sessionId, text);
  } finally {
    forget(id);
    awaited.delete(id);
  }
}

useHistory.subscribe(({ exchanges, loaded }) => {
  for (const [id, { sessionId, turnId, text, sentAt }] of Object.entries(usePending.getState())) {
    if (!loaded || sessionId !== useSessions.getState().openId) continue;
    const exchange = exchanges.findLast(({ turn }) => turn.turn_id === turnId);
    const stored = exchange?.messages.some(
      (one) => one.role === "user" && one.content === text && one.created_at >= sentAt,
    );
    const stranded = !stored && !awaited.has(id) && exchange?.turn.status !== "running";
    if (stranded) giveBack(sessionId, text);
    if (stored || stranded) forget(id);
  }
});

export const steering: Pick<Feature, "apply"> = {
  apply({ type, session_id }) {
    if (type !== "turn_started" || session_id === null) return;
    useReturnedIn.setState((all) => without(all, session_id), true);
  },
};
