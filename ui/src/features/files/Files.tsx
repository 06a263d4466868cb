// The workspace in the sidebar.
import { ArchiveRestore, Ellipsis, FilePlus, FolderSearch, Plus } from "lucide-react";
import { useState } from "react";
import { systemName, WORKSPACE_ROOT } from "@/entities/file/paths";
import { useOpenSession } from "@/entities/session/store";
import { browseForFiles } from "@/features/exchange/drops/store";
import { shell } from "@/shared/api/backend";
import { IconButton } from "@/shared/design/IconButton";
import { Menu, MenuItem } from "@/shared/design/Menu";
import { lazyComponent } from "@/shared/state/lazyComponent";
import { runInBackground } from "@/shared/state/notices";
import { createFile, revealFile } from "./actions";
import "./files.css";
import { Listing } from "./Listing";
import { NameField } from "./NameField";
import { ProtectionState } from "./protection/ProtectionState";
import { strings } from "./strings";
import { UnsavedFiles } from "./UnsavedFiles";

const MissingFiles = lazyComponent(async () => (await import("./history/MissingFiles")).MissingFiles);

export function Files() {
  const session = useOpenSession();
  const [doing, setDoing] = useState<"create" | "recover" | null>(null);
  if (!session) return null;
  const id = session.session_id;

  function create(name: string | null) {
    setDoing(null);
    if (name !== null) runInBackground(createFile(id, name));
  }

  return (
    <section className="files" aria-label={strings.title}>
      <header>
        <h2 className="eyebrow truncate spacer" title={session.workspace}>
          {session.in_place ? strings.inPlace(systemName(session.workspace)) : strings.title}
        </h2>
        <IconButton icon={Plus} label={strings.add} onClick={() => runInBackground(browseForFiles())} />
        <Menu label={strings.workspaceActions} className="icon-button" trigger={<Ellipsis />}>
          <MenuItem icon={FilePlus} label={strings.create} onSelect={() => setDoing("create")} />
          <MenuItem icon={ArchiveRestore} label={strings.recover} onSelect={() => setDoing("recover")} />
          {shell && (
            <MenuItem
              icon={FolderSearch}
              label={strings.reveal}
              onSelect={() => runInBackground(revealFile(session, WORKSPACE_ROOT))}
            />
          )}
        </Menu>
      </header>
      {doing === "create" && <NameField name={strings.newName} onDone={create} />}
      {doing === "recover" && <MissingFiles sessionId={id} onClose={() => setDoing(null)} />}
      <Listing session={session} path={WORKSPACE_ROOT} />
      <UnsavedFiles sessionId={id} />
      <ProtectionState session={session} />
    </section>
  );
}
