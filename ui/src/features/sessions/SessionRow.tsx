// One session in the sidebar: open, rename, fork, move, delete.
import {
  CornerDownRight,
  Ellipsis,
  Folder,
  GitFork,
  Hand,
  Lock,
  MessageSquare,
  NotebookText,
  Pencil,
  Trash2,
} from "lucide-react";
import { useRef, useState } from "react";
import { flushSync } from "react-dom";
import { useProjects } from "@/entities/session/projects";
import { useHasOpenRequest } from "@/entities/session/requests";
import { deleteSession, moveSession, renameSession } from "@/entities/session/store";
import { titleOf } from "@/entities/session/title";
import { fork } from "@/entities/turn/undo";
import type { Project, Session } from "@/shared/api/bindings";
import { Confirm } from "@/shared/design/Confirm";
import { Menu, MenuItem, useContextMenu } from "@/shared/design/Menu";
import { Spinner } from "@/shared/design/Spinner";
import { runInBackground } from "@/shared/state/notices";
import { goToSession } from "./goToSession";
import { strings } from "./strings";

const INDENT_PX = 12;
const MAX_INDENTS = 4;

interface Props {
  session: Session;
  /** How many forks lie between it and the session that it is listed under. */
  depth: number;
  open: boolean;
  working: boolean;
}

export function SessionRow({ session, depth, open, working }: Props) {
  const [doing, setDoing] = useState<"rename" | "delete" | null>(null);
  const [leavingFor, setLeavingFor] = useState<Project | null>(null);
  const button = useRef<HTMLButtonElement>(null);
  const projects = useProjects((state) => state.projects);
  const others = projects.filter((project) => project.project_id !== session.project_id);
  const isPrivate = projects.some((project) => project.private && !others.includes(project));
  const id = session.session_id;
  const asking = useHasOpenRequest(id);
  const title = titleOf(session);
  // A notebook file is renamed in the tree of files.
  const isFile = Boolean(session.notebook_path);
  const done = () => setDoing(null);
  const move = (to: Project) => runInBackground(moveSession(id, to.project_id));
  const items = () => (
    <>
      {!isFile && <MenuItem icon={Pencil} label={strings.rename} onSelect={() => setDoing("rename")} />}
      <MenuItem
        icon={GitFork}
        label={strings.forkAction}
        detail={strings.forkDetail}
        disabled={working}
        onSelect={() => fork(id)}
      />
      <MenuItem icon={Trash2} label={strings.delete} danger onSelect={() => setDoing("delete")} />
      {others.length > 0 && (
        <>
          <hr />
          <p className="eyebrow">{strings.moveTo}</p>
        </>
      )}
      {others.map((project) => (
        <MenuItem
          key={project.project_id}
          icon={project.private ? Lock : Folder}
          label={project.name}
          onSelect={() => (isPrivate && !project.private ? setLeavingFor(project) : move(project))}
        />
      ))}
    </>
  );
  const context = useContextMenu(strings.actions(title), items);

  if (doing === "rename") {
    return (
      <input
        className="input session-name"
        aria-label={strings.name}
        defaultValue={title}
        autoFocus
        onFocus={(event) => event.target.select()}
        onBlur={(event) => {
          const name = event.target.value.trim();
          if (name !== "" && name !== title) runInBackground(renameSession(id, name));
          done();
        }}
        onKeyDown={(event) => {
          if (event.key === "Escape") event.currentTarget.value = title;
          if (event.key !== "Escape" && event.key !== "Enter") return;
          // The key must not also press the button that gets the focus.
          event.preventDefault();
          flushSync(() => event.currentTarget.blur());
          button.current?.focus();
        }}
      />
    );
  }
  return (
    <div className="session-row" data-open={open} data-depth={depth}>
      <button
        ref={button}
        className="session-title truncate"
        title={session.notebook_path ?? title}
        aria-current={open}
        onClick={() => goToSession(session)}
        onDoubleClick={() => isFile || setDoing("rename")}
        onContextMenu={context.onContextMenu}
      >
        {depth > 0 && (
          <CornerDownRight
            aria-label={strings.fork}
            style={{ marginLeft: (Math.min(depth, MAX_INDENTS) - 1) * INDENT_PX }}
          />
        )}
        {session.in_place && depth === 0 && (isFile ? <NotebookText /> : <MessageSquare />)}
        {title}
      </button>
      {asking && <AskingMark />}
      {working && !asking && <Spinner label={strings.working} />}
      <Menu label={strings.actions(title)} className="icon-button" trigger={<Ellipsis />}>
        {items()}
      </Menu>
      {context.menu}
      {leavingFor && (
        <Confirm
          title={strings.leaveTitle}
          action={strings.move}
          onConfirm={() => move(leavingFor)}
          onClose={() => setLeavingFor(null)}
        >
          {strings.leave(title, leavingFor.name)}
        </Confirm>
      )}
      {doing === "delete" && (
        <Confirm
          title={strings.confirmTitle}
          action={strings.delete}
          onConfirm={() => runInBackground(deleteSession(id))}
          onClose={done}
        >
          {isFile ? strings.confirmFile(title) : strings.confirm(title, session.in_place)}
        </Confirm>
      )}
    </div>
  );
}

export function AskingMark() {
  return (
    <span className="asking" role="img" aria-label={strings.asking} title={strings.asking}>
      <Hand />
    </span>
  );
}
