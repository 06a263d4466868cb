// The record of the session that a view is drawn for.
import { useSessions } from "@/entities/session/store";
import { useSessionId } from "@/shared/state/shownSessions";

export const sessionOf = (sessionId: string | null, { sessions } = useSessions.getState()) =>
  sessions.find((session) => session.session_id === sessionId);

/** The enclosing notebook's session, or else the open one. */
export function useSession() {
  const sessionId = useSessionId();
  return useSessions((state) => sessionOf(sessionId, state));
}
