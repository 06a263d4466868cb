// One entry of the list: a session, or a folder with its notebooks and conversations under it.
import { ChevronRight, Folder, Plus } from "lucide-react";
import { systemName } from "@/entities/file/paths";
import { createSessionBeside, lastSessionIn, openSession, useSessions } from "@/entities/session/store";
import { titleOf } from "@/entities/session/title";
import type { Session } from "@/shared/api/bindings";
import { IconButton } from "@/shared/design/IconButton";
import { without } from "@/shared/state/collections";
import { runInBackground } from "@/shared/state/notices";
import { persistedStore } from "@/shared/state/persisted";
import type { Branch } from "./branches";
import type { Entry, FolderEntry } from "./folders";
import { SessionRow } from "./SessionRow";
import { strings } from "./strings";

/** By path. Without an entry, only the open folder is expanded. */
const useExpanded = persistedStore<boolean>("expanded-session-folders");

export const keyOfEntry = (entry: Entry<Session>) => ("folder" in entry ? entry.folder : entry.session.session_id);

export function SessionEntry({ entry }: { entry: Entry<Session> }) {
  return "folder" in entry ? <FolderGroup {...entry} /> : <Row {...entry} />;
}

function Row({ session, depth }: Branch<Session>) {
  const open = useSessions(({ openId }) => openId === session.session_id);
  const working = useSessions((state) => state.working.includes(session.session_id));
  return <SessionRow session={session} depth={depth} open={open} working={working} />;
}

function FolderGroup({ folder, members }: FolderEntry<Session>) {
  const { openId, working } = useSessions();
  const sessions = members.map(({ session }) => session);
  const isOpen = sessions.some(({ session_id }) => session_id === openId);
  const isExpanded = useExpanded((all) => all[folder] ?? isOpen);
  // A workspace that Assay made is known by its session.
  const owner = sessions.find((session) => !session.in_place);
  const name = owner ? titleOf(owner) : systemName(folder) || folder;
  // A folded entry still shows working sessions, which may ask for permission.
  const shown = isExpanded ? members : members.filter(({ session }) => working.includes(session.session_id));

  function toggle() {
    if (isExpanded === isOpen) useExpanded.setState({ [folder]: !isExpanded });
    else useExpanded.setState((all) => without(all, folder), true);
  }

  async function open() {
    const last = await lastSessionIn(folder);
    // The folder may have sessions in several projects, and is then listed under each.
    const chosen = sessions.find(({ session_id }) => session_id === last?.session_id) ?? sessions[0];
    if (chosen) openSession(chosen.session_id);
  }

  return (
    <div className="folder-group" role="group" aria-label={name}>
      <div className="session-row folder-row" data-open={isOpen && !isExpanded}>
        <button
          className="folder-toggle"
          aria-label={strings.sessionsIn(name)}
          aria-expanded={isExpanded}
          onClick={toggle}
        >
          <Folder />
          <ChevronRight />
        </button>
        <button
          className="folder-title truncate"
          title={folder}
          onClick={() => (isOpen ? toggle() : runInBackground(open()))}
        >
          {name}
        </button>
        <IconButton
          icon={Plus}
          label={strings.createIn(name)}
          onClick={() => sessions[0] && runInBackground(createSessionBeside(sessions[0]))}
        />
      </div>
      {shown.map((member) => (
        <Row key={member.session.session_id} {...member} />
      ))}
    </div>
  );
}
