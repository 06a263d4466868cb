// A folder of the workspace as a tree.
import { Ellipsis, Folder, FolderOpen } from "lucide-react";
import { memo, useEffect, useRef, useState, type KeyboardEvent } from "react";
import { create } from "zustand";
import { draftPathsWithin } from "@/entities/file/drafts";
import { FileIcon } from "@/entities/file/FileIcon";
import { markOf, useGitMarks, type GitMark } from "@/entities/file/gitStatus";
import { openFile, pathOf } from "@/entities/file/openFile";
import { folderOf, inFolder, nameOf, WORKSPACE_ROOT } from "@/entities/file/paths";
import { closeFolder, MAX_FILES, readFolder, useFolder } from "@/entities/file/store";
import { shell } from "@/shared/api/backend";
import type { FileEntry, Session } from "@/shared/api/bindings";
import { Confirm } from "@/shared/design/Confirm";
import { Menu, useContextMenu } from "@/shared/design/Menu";
import { formatBytes } from "@/shared/design/quantities";
import { activeDocument, useDocuments } from "@/shared/navigation/documents";
import { runInBackground } from "@/shared/state/notices";
import { renameFile, revealFile, trashFile } from "./actions";
import { finishCreating, useCreating } from "./creating";
import { FileMenu } from "./FileMenu";
import { NameField } from "./NameField";
import { strings } from "./strings";

/** Git's own letters, which are the same in every language. */
const GIT_LETTERS: Partial<Record<GitMark, string>> = {
  modified: "M",
  added: "A",
  untracked: "U",
  deleted: "D",
  conflicted: "!",
  changed: "•",
};

/** Folders that tools keep for themselves. */
const HIDDEN_FOLDERS = new Set([".git", ".ipynb_checkpoints", "__pycache__"]);

/** Shows nothing for a folder that is closed. */
export function Listing({ session, path }: { session: Session; path: string }) {
  const folder = useFolder(path);
  const creating = useCreating((wanted) => (wanted?.folder === path ? wanted.what : null));
  if (!folder) return null;
  const items = folder.items.filter((file) => !HIDDEN_FOLDERS.has(nameOf(file.path)));
  if (items.length === 0 && creating === null) {
    return <p className="hint">{path === WORKSPACE_ROOT ? strings.none : strings.emptyFolder}</p>;
  }
  const isFull = folder.items.length >= MAX_FILES;
  return (
    <ul>
      {creating !== null && (
        <li>
          <NameField
            key={creating}
            name={creating === "notebook" ? strings.newNotebookName : strings.newName}
            onDone={(name) => runInBackground(finishCreating(session, name))}
          />
        </li>
      )}
      {items.map((file) => (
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
  const isShown = useDocuments((documents) => pathOf(activeDocument(documents)) === path);
  const isRepository = useGitMarks((marks) => marks.isRepository);
  const mark = useGitMarks((marks) => markOf(marks, path));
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

  useEffect(() => {
    if (isShown) button.current?.scrollIntoView({ block: "nearest" });
  }, [isShown]);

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

  const items = () => (
    <FileMenu session={session} path={path} isFolder={is_dir} onRename={() => setRenaming(true)} onTrash={trash} />
  );
  const context = useContextMenu(strings.actions(name), items);

  return (
    <li>
      {renaming ? (
        <div onKeyDown={keepFocus}>
          <NameField name={name} onDone={rename} />
        </div>
      ) : (
        <div className="file-row" data-shown={isShown} data-git={mark}>
          <button
            ref={button}
            className="file"
            title={path}
            aria-expanded={is_dir ? isOpen : undefined}
            onClick={open}
            onContextMenu={context.onContextMenu}
            onKeyDown={({ key }) => key === "F2" && setRenaming(true)}
          >
            {is_dir ? <FolderIcon /> : <FileIcon path={path} />}
            <span className="truncate">{name}</span>
            {mark !== undefined && mark in GIT_LETTERS ? (
              <small className="git-mark" role="img" aria-label={strings.git[mark]} title={strings.git[mark]}>
                {GIT_LETTERS[mark]}
              </small>
            ) : (
              !is_dir && !isRepository && <small>{formatBytes(size)}</small>
            )}
          </button>
          <Menu label={strings.actions(name)} className="icon-button" trigger={<Ellipsis />}>
            {items()}
          </Menu>
        </div>
      )}
      {context.menu}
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
