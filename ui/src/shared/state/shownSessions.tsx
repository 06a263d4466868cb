// The sessions that are on screen: the open one, and those whose notebooks are shown beside it.
import { createContext, useContext, useLayoutEffect, type ReactNode } from "react";
import { create } from "zustand";

interface Watcher {
  onShow: (sessionId: string) => void;
  onHide: (sessionId: string) => void;
}

const watchers: Watcher[] = [];
/** How many views show each session. */
const viewCounts = new Map<string, number>();

export const isShown = (sessionId: string | null): sessionId is string =>
  sessionId !== null && viewCounts.has(sessionId);

export function watchShownSessions(watcher: Watcher) {
  watchers.push(watcher);
  for (const sessionId of viewCounts.keys()) watcher.onShow(sessionId);
}

/** Counts a session as shown until the returned function is called. */
export function showSession(sessionId: string): () => void {
  const count = viewCounts.get(sessionId) ?? 0;
  viewCounts.set(sessionId, count + 1);
  if (count === 0) for (const watcher of watchers) watcher.onShow(sessionId);
  return () => {
    // A view that is only moved shows the session again in the same task, and need not load it again.
    queueMicrotask(() => {
      const remaining = (viewCounts.get(sessionId) ?? 0) - 1;
      if (remaining > 0) viewCounts.set(sessionId, remaining);
      else if (viewCounts.delete(sessionId)) for (const watcher of watchers) watcher.onHide(sessionId);
    });
  };
}

/** A copy of the open session's id, which the layers above own. */
export const useOpenSessionId = create<string | null>(() => null);
let hideOpenSession: (() => void) | undefined;

export function showOpenSession(sessionId: string | null) {
  if (sessionId === useOpenSessionId.getState()) return;
  hideOpenSession?.();
  hideOpenSession = sessionId === null ? undefined : showSession(sessionId);
  useOpenSessionId.setState(sessionId, true);
}

const SessionContext = createContext<string | null | undefined>(undefined);

/** The session of the enclosing `SessionScope`, or else the open one. */
export function useSessionId(): string | null {
  const scoped = useContext(SessionContext);
  return useOpenSessionId((openId) => (scoped === undefined ? openId : scoped));
}

/** Makes the views inside it show this session, and keeps the session loaded meanwhile. */
export function SessionScope({ sessionId, children }: { sessionId: string | null; children: ReactNode }) {
  useLayoutEffect(() => {
    if (sessionId === null) return;
    const hide = showSession(sessionId);
    return () => hide();
  }, [sessionId]);
  return <SessionContext value={sessionId}>{children}</SessionContext>;
}
