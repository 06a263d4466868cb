// The workspace in the sidebar.
import { ArchiveRestore, Ellipsis, GitBranch, Plus } from "lucide-react";
import { useState, type MouseEvent } from "react";
import { useGitMarks } from "@/entities/file/gitStatus";
import { systemName, WORKSPACE_ROOT } from "@/entities/file/paths";
import { useOpenSession } from "@/entities/session/store";
import { isOwnFolder } from "@/entities/session/workspaces";
import { browseForFiles } from "@/features/exchange/drops/store";
import type { Session } from "@/shared/api/bindings";
import { IconButton } from "@/shared/design/IconButton";
import { Menu, MenuItem, useContextMenu } from "@/shared/design/Menu";
import { lazyComponent } from "@/shared/state/lazyComponent";
import { runInBackground } from "@/shared/state/notices";
import { NewFileItems, RevealItem } from "./FileMenu";
import "./files.css";
import { Listing } from "./Listing";
import { ProtectionState } from "./protection/ProtectionState";
import { strings } from "./strings";
import { UnsavedFiles } from "./UnsavedFiles";

const MissingFiles = lazyComponent(async () => (await import("./history/MissingFiles")).MissingFiles);

export function Files() {
  const session = useOpenSession();
  return session && <Workspace key={session.workspace} session={session} />;
}

function Workspace({ session }: { session: Session }) {
  const [isRecovering, setIsRecovering] = useState(false);
  const branch = useGitMarks((marks) => marks.branch);
  const id = session.session_id;
  const items = () => (
    <>
      <NewFileItems folder={WORKSPACE_ROOT} />
      <hr />
      <MenuItem icon={ArchiveRestore} label={strings.recover} onSelect={() => setIsRecovering(true)} />
      <RevealItem session={session} path={WORKSPACE_ROOT} />
    </>
  );
  const context = useContextMenu(strings.workspaceActions, items);

  /** A row has its own menu, and so has a text field. Events from popups pass through here too. */
  function onContextMenu(event: MouseEvent<HTMLElement>) {
    const target = event.target as Element;
    const isInTree = event.currentTarget.contains(target) && !target.closest("input, dialog");
    if (isInTree && !event.defaultPrevented) context.onContextMenu(event);
  }

  return (
    <section className="files" aria-label={strings.title}>
      <header>
        <h2 className="eyebrow truncate" title={session.workspace}>
          {isOwnFolder(session) ? systemName(session.workspace) : strings.title}
        </h2>
        <span className="branch spacer" title={branch === null ? undefined : strings.branch(branch)}>
          {branch !== null && <GitBranch />}
          <span className="truncate">{branch}</span>
        </span>
        <IconButton icon={Plus} label={strings.add} onClick={() => runInBackground(browseForFiles())} />
        <Menu label={strings.workspaceActions} className="icon-button" trigger={<Ellipsis />}>
          {items()}
        </Menu>
      </header>
      {isRecovering && <MissingFiles sessionId={id} onClose={() => setIsRecovering(false)} />}
      <div className="file-tree" onContextMenu={onContextMenu}>
        <Listing session={session} path={WORKSPACE_ROOT} />
      </div>
      {context.menu}
      <UnsavedFiles sessionId={id} />
      <ProtectionState key={id} session={session} />
    </section>
  );
}
