// The sessions, and which one is open.
import { create } from "zustand";
import { call } from "@/shared/api/backend";
import type { AppEvent, Session } from "@/shared/api/bindings";
import { union } from "@/shared/state/collections";
import { runInBackground } from "@/shared/state/notices";
import { deletePersisted, persistedStore } from "@/shared/state/persisted";
import { adoptDrafts, draftOf, restoreDraft, setDraft } from "./drafts";
import { loadProjects } from "./projects";
import { newestFirst, reduceSessions, sessionKey, type SessionList } from "./reducer";

/** Under "session", and for each folder of the user's under its path. */
const useLastOpen = persistedStore<string>("last-open");

export const useSessions = create<SessionList & { next: string | null; openId: string | null }>(() => ({
  sessions: [],
  working: [],
  next: null,
  openId: null,
}));

export const useOpenId = () => useSessions((state) => state.openId);
export const currentSession = ({ sessions, openId } = useSessions.getState()) =>
  sessions.find((session) => session.session_id === openId);
export const useOpenSession = () => useSessions(currentSession);

export function openSession(id: string | null) {
  if (id !== null && useSessions.getState().openId === null) adoptDrafts(id);
  useSessions.setState({ openId: id });
  if (id !== null) useLastOpen.setState({ session: id });
  const session = currentSession();
  if (session?.in_place) useLastOpen.setState({ [session.workspace]: session.session_id });
}

/** Fetches a session if it is too old to be in the loaded list. */
export async function loadSession(session_id: string) {
  if (!useSessions.getState().sessions.map(sessionKey).includes(session_id)) {
    addToList(await call("get_session", { session_id }));
  }
}

export async function loadAndOpenSession(sessionId: string) {
  await loadSession(sessionId);
  openSession(sessionId);
}

/** The session that was open last in a folder of the user's, or else its newest. */
export async function lastSessionIn(folder: string, except?: string): Promise<Session | undefined> {
  const last = useLastOpen.getState()[folder];
  if (last !== undefined) await loadSession(last).catch(() => undefined);
  const own = useSessions
    .getState()
    .sessions.filter(({ workspace, session_id }) => workspace === folder && session_id !== except);
  return own.find(({ session_id }) => session_id === last) ?? own[0];
}

/** Opens the session that was open last, or else the newest. */
export async function openLastSession() {
  const last = useLastOpen.getState().session;
  await (last === undefined ? openNewest() : loadAndOpenSession(last).catch(openNewest));
}

const openNewest = () => openSession(useSessions.getState().sessions[0]?.session_id ?? null);

/** Stays in the folder if it has another session. */
function leaveOpenSession() {
  const leaving = currentSession();
  const others = useSessions.getState().sessions.filter((session) => session !== leaving);
  const next = others.find(({ workspace }) => workspace === leaving?.workspace) ?? others[0];
  openSession(next?.session_id ?? null);
}

export function applySessionEvent(event: AppEvent) {
  const deletedId = event.type === "session_deleted" ? event.session_id : null;
  if (deletedId !== null && deletedId === useSessions.getState().openId) leaveOpenSession();
  useSessions.setState((state) => reduceSessions(state, event));
  if (deletedId !== null) deletePersisted(deletedId);
}

export async function loadSessions(cursor: string | null = null) {
  // The sidebar lists a session under its project.
  const [{ items, next }] = await Promise.all([call("list_sessions", { order: "newest", cursor }), loadProjects()]);
  useSessions.setState(({ sessions }) => ({ sessions: newestFirst(union(items, sessions, sessionKey)), next }));
}

/** Loads pages until one has another session of that project, or none are left. */
export async function loadOlderIn(projectId: string) {
  const count = () => useSessions.getState().sessions.filter((session) => session.project_id === projectId).length;
  const before = count();
  while (count() === before) {
    const { next } = useSessions.getState();
    if (next === null) return;
    await loadSessions(next);
  }
}

const addToList = (session: Session) =>
  useSessions.setState(({ sessions }) => ({ sessions: newestFirst(union(sessions, [session], sessionKey)) }));

/** Adds a session from a reply to the list, unless an event already has, and opens it. */
export function addAndOpenSession(session: Session): string {
  addToList(session);
  openSession(session.session_id);
  return session.session_id;
}

export const createSession = async (project_id?: string) =>
  addAndOpenSession(await call("create_session", { project_id }));

/** Starts another conversation in the folder that a session works in. */
export const createSessionBeside = async ({ workspace, project_id }: Session) =>
  addAndOpenSession(await call("create_session", { workspace, project_id }));

export const openExample = async () => addAndOpenSession(await call("open_example", {}));

let creating: Promise<string> | undefined;

/** Returns the open session's id, creating a session if none is open. */
export async function ensureSession(): Promise<string> {
  const { openId } = useSessions.getState();
  if (openId !== null) return openId;
  creating ??= createSession().finally(() => (creating = undefined));
  return creating;
}

/** Runs `work` on the open session, creating one if needed, and shows an error banner if it fails. */
export function runInSession(work: (sessionId: string) => Promise<unknown>): void {
  runInBackground(ensureSession().then(work));
}

/** Empties a field and sends its text. If that is refused, the text comes back. */
export async function submitDraft(
  field: "question" | "cell" | "console",
  send: (sessionId: string, text: string) => Promise<unknown>,
) {
  let sessionId = useSessions.getState().openId;
  const text = draftOf(sessionId, field);
  if (text.trim() === "") return;
  setDraft(sessionId, field, "");
  try {
    sessionId = await ensureSession();
    await send(sessionId, text);
  } catch (error) {
    restoreDraft(sessionId, field, text);
    throw error;
  }
}

export const renameSession = (session_id: string, name: string) => call("rename_session", { session_id, name });
export const moveSession = (session_id: string, project_id: string) => call("set_project", { session_id, project_id });
export const deleteSession = (session_id: string) => call("delete_session", { session_id });
