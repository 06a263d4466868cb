// The pane that lists sessions.
import { Plus, Settings2 } from "lucide-react";
import { Fragment, type ReactNode } from "react";
import type { Session } from "../api/bindings";
import { Logo } from "../design/Logo";
import { showSettings } from "../settings/store";
import { attempt } from "../state/notices";
import { SessionRow } from "./SessionRow";
import "./sessions.css";
import { createSession, loadSessions, useSessions } from "./store";
import { strings } from "./strings";

const WEEK_MS = 7 * 24 * 3600 * 1000;

function periodOf(session: Session | undefined): string | undefined {
  if (!session) return undefined;
  const midnight = new Date().setHours(0, 0, 0, 0);
  if (session.created_at >= midnight) return strings.today;
  return session.created_at >= midnight - WEEK_MS ? strings.week : strings.earlier;
}

export function Sidebar({ children }: { children: ReactNode }) {
  const { sessions, working, next, openId } = useSessions();
  return (
    <nav className="sidebar" aria-label={strings.pane}>
      <header className="brand">
        <Logo size={26} />
        {strings.product}
      </header>
      <button className="button new-session" onClick={() => attempt(createSession())}>
        <Plus />
        {strings.create}
      </button>
      <div className="session-list">
        {sessions.length === 0 && <p className="hint">{strings.none}</p>}
        {sessions.map((session, index) => (
          <Fragment key={session.session_id}>
            {periodOf(session) !== periodOf(sessions[index - 1]) && <h2 className="eyebrow">{periodOf(session)}</h2>}
            <SessionRow
              session={session}
              open={session.session_id === openId}
              working={working.includes(session.session_id)}
            />
          </Fragment>
        ))}
        {next !== null && (
          <button className="button quiet" onClick={() => attempt(loadSessions(next))}>
            {strings.older}
          </button>
        )}
      </div>
      {children}
      <button className="button quiet open-settings" onClick={() => showSettings("models")}>
        <Settings2 />
        {strings.settings}
      </button>
    </nav>
  );
}
