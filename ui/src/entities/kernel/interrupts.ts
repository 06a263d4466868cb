// Interrupts a cell, and detects when it keeps running anyway.
import { create } from "zustand";
import { inSession } from "@/entities/session/store";
import { call } from "@/shared/api/backend";
import { without } from "@/shared/state/collections";
import type { Feature } from "@/shared/state/feature";

const PATIENCE_MS = 4000;

/** The sessions whose cell is still running some time after an interrupt. */
export const useIgnoring = create<Record<string, true>>(() => ({}));

const timers = new Map<string, number>();

export function expectStop(sessionId: string) {
  if (timers.has(sessionId)) return;
  timers.set(
    sessionId,
    window.setTimeout(() => useIgnoring.setState({ [sessionId]: true }), PATIENCE_MS),
  );
}

export function stopExpecting(sessionId: string) {
  clearTimeout(timers.get(sessionId));
  timers.delete(sessionId);
  useIgnoring.setState((sessions) => without(sessions, sessionId), true);
}

export const interrupt = () =>
  inSession((session_id) => {
    expectStop(session_id);
    return call("interrupt", { session_id });
  });

const ENDINGS = new Set(["notebook_cell_start", "notebook_cell_finished", "turn_finished"]);

export const interrupts: Pick<Feature, "apply"> = {
  apply({ type, session_id }) {
    if (session_id !== null && ENDINGS.has(type)) stopExpecting(session_id);
  },
};
