// One project in the sidebar, with its sessions.
import { ChevronRight, Lock, Plus, Settings2 } from "lucide-react";
import { createSession, loadOlderIn, useSessions } from "@/entities/session/store";
import { showSettings } from "@/entities/settings/store";
import type { Project } from "@/shared/api/bindings";
import { IconButton } from "@/shared/design/IconButton";
import { runInBackground } from "@/shared/state/notices";
import { persistedStore } from "@/shared/state/persisted";
import { entriesOf } from "./folders";
import { keyOfEntry, SessionEntry } from "./SessionEntry";
import { strings } from "./strings";

const useFolded = persistedStore<boolean>("folded-projects");

export function ProjectGroup({ project: { project_id: id, name, private: isPrivate } }: { project: Project }) {
  const { sessions, working, next, openId } = useSessions();
  const folded = useFolded((all) => all[id] ?? false);
  const own = sessions.filter((session) => session.project_id === id);
  // A collapsed project still shows the open session, and working sessions, which may ask for permission.
  const shown = folded ? own.filter(({ session_id }) => session_id === openId || working.includes(session_id)) : own;
  return (
    <section className="project-group" aria-label={name}>
      <header>
        <button
          className="project-title eyebrow"
          title={name}
          aria-expanded={!folded}
          onClick={() => useFolded.setState({ [id]: !folded })}
        >
          <ChevronRight />
          <span className="truncate">{name}</span>
          {isPrivate && (
            <span className="private-mark" role="img" aria-label={strings.private} title={strings.private}>
              <Lock />
            </span>
          )}
        </button>
        <IconButton icon={Settings2} label={strings.settingsOf(name)} onClick={() => showSettings("project", id)} />
        <IconButton icon={Plus} label={strings.createIn(name)} onClick={() => runInBackground(createSession(id))} />
      </header>
      {own.length === 0 && next === null && !folded && <p className="hint">{strings.emptyProject}</p>}
      {own.length === 0 && next !== null && !folded && (
        <button className="button quiet" onClick={() => runInBackground(loadOlderIn(id))}>
          {strings.older}
        </button>
      )}
      {entriesOf(shown).map((entry) => (
        <SessionEntry key={keyOfEntry(entry)} entry={entry} />
      ))}
    </section>
  );
}
