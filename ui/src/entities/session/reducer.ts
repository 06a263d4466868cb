// How events change the list of sessions.
import type { AppEvent, Session } from "@/shared/api/bindings";
import { upsert } from "@/shared/state/collections";

export interface SessionList {
  /** Newest first. */
  sessions: Session[];
  /** The sessions in which a turn is running. */
  working: string[];
}

export const sessionKey = (session: Session) => session.session_id;
export const newestFirst = (sessions: Session[]) => sessions.toSorted((a, b) => b.created_at - a.created_at);

export function reduceSessions(list: SessionList, event: AppEvent): SessionList {
  const id = event.session_id;
  switch (event.type) {
    case "session_changed":
      return { ...list, sessions: newestFirst(upsert(list.sessions, event.session, sessionKey)) };
    case "session_deleted":
      return { ...list, sessions: list.sessions.filter((session) => session.session_id !== id) };
    case "turn_started":
      return id === null ? list : { ...list, working: [...list.working, id] };
    case "turn_finished":
      return { ...list, working: list.working.filter((other) => other !== id) };
    default:
      return list;
  }
}
