// The open session's conversation, and what can be done in it.
import { create } from "zustand";
import { expectStop } from "@/entities/kernel/interrupts";
import { call } from "@/shared/api/backend";
import type { Feature } from "@/shared/state/feature";
import { backwards, revealer } from "@/shared/state/paging";
import { sessionView } from "@/shared/state/sessionView";
import { addPage, NO_HISTORY, reduceHistory } from "./reducer";
import { reduceReplies, type Replies } from "./reply";
import { rowShowing } from "./rows";

const MESSAGES_AT_ONCE = 30;

const view = sessionView(NO_HISTORY, reduceHistory);
export const useHistory = view.store;

/** Covers every session, so that a session opened during a reply shows all of the reply. */
export const useReplies = create<Replies>(() => ({}));

export const useTurnRunning = () => useHistory(({ exchanges }) => exchanges.at(-1)?.turn.status === "running");

export const loadTurns = (cursor: string | null, limit = MESSAGES_AT_ONCE) =>
  view.load(
    (session_id) => call("list_exchanges", { session_id, cursor, order: "newest", limit, split_turns: true }),
    addPage,
  );

const pages = backwards(loadTurns, () => useHistory.getState().next);
export const loadEarlier = () => pages.earlier(MESSAGES_AT_ONCE);

export const revealed = revealer(pages, (id) => rowShowing(useHistory.getState(), id));

/** Scrolls to a turn, or to one of its messages or cells, and highlights it. Returns false if it is not found. */
export const revealTurn = (turnId: string): Promise<boolean> => revealed.reveal(turnId);

export const conversation: Feature = {
  open(sessionId) {
    view.show(sessionId);
    revealed.forget();
    return pages.open(MESSAGES_AT_ONCE);
  },
  apply(event) {
    useReplies.setState((replies) => reduceReplies(replies, event), true);
    view.apply(event);
  },
};

export const ask = (session_id: string, text: string, plan: boolean) => call("run_message", { session_id, text, plan });

export function cancel(session_id: string) {
  expectStop(session_id);
  return call("cancel", { session_id });
}
