// The pane that lists sessions.
import { Command, LayersPlus, Plus, Search, Settings2 } from "lucide-react";
import { Fragment, type ReactNode } from "react";
import { useProjects } from "@/entities/session/projects";
import { createSession, loadSessions, useOpenSession, useSessions } from "@/entities/session/store";
import { showSettings } from "@/entities/settings/store";
import { OpenMenu } from "@/features/exchange/OpenMenu";
import { arrowKeyNavigation } from "@/shared/design/arrows";
import { IconButton } from "@/shared/design/IconButton";
import { Logo } from "@/shared/design/Logo";
import { showOverlay } from "@/shared/navigation/overlays";
import { runInBackground } from "@/shared/state/notices";
import { branches } from "./branches";
import { ProjectGroup } from "./ProjectGroup";
import { SessionRow } from "./SessionRow";
import "./sessions.css";
import { strings } from "./strings";

const WEEK_MS = 7 * 24 * 3600 * 1000;

function periodOf(time: number | undefined): string | undefined {
  if (time === undefined) return undefined;
  const midnight = new Date().setHours(0, 0, 0, 0);
  if (time >= midnight) return strings.today;
  return time >= midnight - WEEK_MS ? strings.week : strings.earlier;
}

export function Sidebar({ children }: { children: ReactNode }) {
  const next = useSessions((state) => state.next);
  const projects = useProjects((state) => state.projects);
  const openProjectId = useOpenSession()?.project_id;
  const grouped = projects.length > 1 || projects.some((project) => project.private);
  return (
    <nav
      className="sidebar"
      aria-label={strings.pane}
      onKeyDown={arrowKeyNavigation(".project-title, .session-title, .file")}
    >
      <header className="brand">
        <Logo size={26} />
        {strings.product}
        <span className="spacer" />
        <IconButton icon={Search} label={strings.search} onClick={() => showOverlay("search")} />
        <IconButton icon={Command} label={strings.commands} onClick={() => showOverlay("palette")} />
      </header>
      <div className="sidebar-actions">
        <button className="button new-session" onClick={() => runInBackground(createSession(openProjectId))}>
          <Plus />
          {strings.create}
        </button>
        <OpenMenu />
        <IconButton icon={LayersPlus} label={strings.newProject} onClick={() => showOverlay("newProject")} />
      </div>
      <div className="session-list">
        {grouped ? (
          projects.map((project) => <ProjectGroup key={project.project_id} project={project} />)
        ) : (
          <ByPeriod />
        )}
        {next !== null && (
          <button className="button quiet" onClick={() => runInBackground(loadSessions(next))}>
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

function ByPeriod() {
  const { sessions, working, openId } = useSessions();
  if (sessions.length === 0) return <p className="hint">{strings.none}</p>;
  return branches(sessions).map(({ session, depth, newest }, index, all) => (
    <Fragment key={session.session_id}>
      {periodOf(newest) !== periodOf(all[index - 1]?.newest) && <h2 className="eyebrow">{periodOf(newest)}</h2>}
      <SessionRow
        session={session}
        depth={depth}
        open={session.session_id === openId}
        working={working.includes(session.session_id)}
      />
    </Fragment>
  ));
}
