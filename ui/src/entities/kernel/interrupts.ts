// Interrupts a cell, and detects when it keeps running anyway.
import { create } from "zustand";
import { runInSession } from "@/entities/session/store";
import { call } from "@/shared/api/backend";
import { without } from "@/shared/state/collections";
import type { SessionFollower } from "@/shared/state/follower";

const INTERRUPT_TIMEOUT_MS = 4000;

/** The sessions whose cell is still running some time after an interrupt. */
export const useIgnoredInterrupts = create<Record<string, true>>(() => ({}));

const timers = new Map<string, number>();

export function startInterruptTimer(sessionId: string) {
  if (timers.has(sessionId)) return;
  timers.set(
    sessionId,
    window.setTimeout(() => useIgnoredInterrupts.setState({ [sessionId]: true }), INTERRUPT_TIMEOUT_MS),
  );
}

export function clearInterruptTimer(sessionId: string) {
  clearTimeout(timers.get(sessionId));
  timers.delete(sessionId);
  useIgnoredInterrupts.setState((sessions) => without(sessions, sessionId), true);
}

export function interruptSession(session_id: string) {
  startInterruptTimer(session_id);
  return call("interrupt", { session_id });
}

/** Interrupts the open session. */
export const interrupt = () => runInSession(interruptSession);

const CELL_ENDED_EVENTS = new Set(["notebook_cell_start", "notebook_cell_finished", "turn_finished"]);

export const interrupts: Pick<SessionFollower, "apply"> = {
  apply({ type, session_id }) {
    if (session_id !== null && CELL_ENDED_EVENTS.has(type)) clearInterruptTimer(session_id);
  },
};
