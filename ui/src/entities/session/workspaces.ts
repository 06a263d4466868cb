// Several sessions can work in one folder. What belongs to the folder, such as its tabs, is kept under one key.
import type { Session } from "@/shared/api/bindings";
import { useSessions } from "./store";

/** The path of a user's own folder. A workspace that Assay made has its session's id, and is forgotten with it. */
export function workspaceKeyOf(session: Session, sessions = useSessions.getState().sessions): string {
  if (!session.in_place) return session.session_id;
  const owner = sessions.find(({ workspace, in_place }) => !in_place && workspace === session.workspace);
  return owner?.session_id ?? session.workspace;
}

export const findSession = (sessionId: string | null, { sessions } = useSessions.getState()) =>
  sessions.find((session) => session.session_id === sessionId);

/** Empty while there is no session. */
export function workspaceKey(sessionId: string | null, state = useSessions.getState()): string {
  const session = findSession(sessionId, state);
  return session ? workspaceKeyOf(session, state.sessions) : (sessionId ?? "");
}

/** The session with which an entry under this key is deleted. */
export const ownerOfWorkspaceKey = (key: string) => (key === "" || /[\\/]/.test(key) ? null : key);

/** Whether its workspace is a folder of the user's, and not one that Assay made for a session. */
export const isOwnFolder = (session: Session) => workspaceKeyOf(session) === session.workspace;
