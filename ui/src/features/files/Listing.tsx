// A folder of the workspace as a tree.
import { Download, Ellipsis, Folder, FolderOpen, FolderSearch, History, Pencil, Trash2 } from "lucide-react";
import { memo, useEffect, useRef, useState, type KeyboardEvent } from "react";
import { create } from "zustand";
import { FileIcon } from "@/entities/file/FileIcon";
import { openFile, useOpenFile } from "@/entities/file/openFile";
import { folderOf, inFolder, nameOf, WORKSPACE_ROOT } from "@/entities/file/paths";
import { closeFolder, MAX_FILES, readFolder, useFolder } from "@/entities/file/store";
import { draftPathsWithin } from "@/features/viewers/text/drafts";
import { shell } from "@/shared/api/backend";
import type { FileEntry, Session } from "@/shared/api/bindings";
import { Confirm } from "@/shared/design/Confirm";
import { Menu, MenuItem } from "@/shared/design/Menu";
import { formatBytes } from "@/shared/design/quantities";
import { runInBackground } from "@/shared/state/notices";
import { renameFile, revealFile, trashFile } from "./actions";
import { downloadFile } from "./download";
import { NameField } from "./NameField";
import { strings } from "./strings";

/** Shows nothing for a folder that is closed. */
export function Listing({ session, path }: { session: Session; path: string }) {
  const folder = useFolder(path);
  if (!folder) return null;
  if (folder.items.length === 0) {
    return <p className="hint">{path === WORKSPACE_ROOT ? strings.none : strings.emptyFolder}</p>;
  }
  const isFull = folder.items.length >= MAX_FILES;
  return (
    <ul>
      {folder.items.map((file) => (
        <Row key={file.path} session={session} {...file} />
      ))}
      {folder.hasMore && isFull && !shell && <li className="hint">{strings.onlyFirst(MAX_FILES)}</li>}
      {folder.hasMore && (!isFull || shell) && (
        <li>
          <button
            className="link-button"
            onClick={() => runInBackground(isFull ? revealFile(session, path) : readFolder(path))}
          >
            {isFull ? strings.tooMany(MAX_FILES) : strings.more}
          </button>
        </li>
      )}
    </ul>
  );
}

/** The path of the row to focus once it is rendered. Renaming a file replaces its row. */
const usePathToFocus = create<string | null>(() => null);

const Row = memo(function Row({ session, path, is_dir, size }: FileEntry & { session: Session }) {
  const [renaming, setRenaming] = useState(false);
  const [editsAtRisk, setEditsAtRisk] = useState<string[]>([]);
  const isOpen = useFolder(path) !== undefined;
  const isShown = useOpenFile(({ file }) => file?.path === path);
  const id = session.session_id;
  const name = nameOf(path);

  const FolderIcon = isOpen ? FolderOpen : Folder;
  const button = useRef<HTMLButtonElement>(null);
  const shouldFocus = usePathToFocus((pathToFocus) => pathToFocus === path) && !renaming;

  useEffect(() => {
    if (!shouldFocus) return;
    if (document.activeElement === document.body) button.current?.focus();
    usePathToFocus.setState(null, true);
  }, [shouldFocus]);

  function keepFocus(event: KeyboardEvent) {
    if (!(event.target instanceof HTMLInputElement) || event.target === document.activeElement) return;
    // The key must not also press the button that gets the focus.
    event.preventDefault();
    usePathToFocus.setState(inFolder(folderOf(path), event.target.value.trim() || name), true);
  }

  function open() {
    if (!is_dir) openFile(path);
    else if (isOpen) closeFolder(path);
    else runInBackground(readFolder(path));
  }

  function rename(to: string | null) {
    setRenaming(false);
    if (to !== null && to !== name) runInBackground(renameFile(id, path, to));
  }

  function trash() {
    const edited = draftPathsWithin(id, path);
    if (edited.length > 0) setEditsAtRisk(edited);
    else runInBackground(trashFile(id, path));
  }

  return (
    <li>
      {renaming ? (
        <div onKeyDown={keepFocus}>
          <NameField name={name} onDone={rename} />
        </div>
      ) : (
        <div className="file-row" data-shown={isShown}>
          <button
            ref={button}
            className="file"
            title={path}
            aria-expanded={is_dir ? isOpen : undefined}
            onClick={open}
            onKeyDown={({ key }) => key === "F2" && setRenaming(true)}
          >
            {is_dir ? <FolderIcon /> : <FileIcon path={path} />}
            <span className="truncate">{name}</span>
            {!is_dir && <small>{formatBytes(size)}</small>}
          </button>
          <Menu label={strings.actions(name)} className="icon-button" trigger={<Ellipsis />}>
            {!is_dir && (
              <MenuItem icon={History} label={strings.tabs.history} onSelect={() => openFile(path, "history")} />
            )}
            <MenuItem icon={Pencil} label={strings.rename} onSelect={() => setRenaming(true)} />
            {shell && (
              <MenuItem
                icon={FolderSearch}
                label={strings.reveal}
                onSelect={() => runInBackground(revealFile(session, path))}
              />
            )}
            {!shell && !is_dir && (
              <MenuItem
                icon={Download}
                label={strings.download}
                onSelect={() => runInBackground(downloadFile(id, path))}
              />
            )}
            <hr />
            <MenuItem icon={Trash2} label={strings.trash} danger onSelect={trash} />
          </Menu>
        </div>
      )}
      {editsAtRisk.length > 0 && (
        <Confirm
          title={strings.trashTitle}
          action={strings.trash}
          onConfirm={() => runInBackground(trashFile(id, path))}
          onClose={() => setEditsAtRisk([])}
        >
          {strings.trashWhy(editsAtRisk.join(", "))}
        </Confirm>
      )}
      {is_dir && <Listing session={session} path={path} />}
    </li>
  );
});
