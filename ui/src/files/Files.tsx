// The workspace as a tree.
import { Folder, FolderOpen, Plus } from "lucide-react";
import type { FileEntry } from "../api/bindings";
import { IconButton } from "../design/IconButton";
import { formatBytes } from "../design/quantities";
import { useOpenSession } from "../sessions/store";
import { attempt } from "../state/notices";
import { FileIcon } from "./FileIcon";
import "./files.css";
import { browseForFiles, closeFolder, readFolder, TOP, useWorkspace } from "./store";
import { strings } from "./strings";

export function Files() {
  return (
    <section className="files" aria-label={strings.title}>
      <header>
        <h2 className="eyebrow" title={useOpenSession()?.workspace}>
          {strings.title}
        </h2>
        <IconButton icon={Plus} label={strings.add} onClick={() => attempt(browseForFiles())} />
      </header>
      <Listing path={TOP} />
    </section>
  );
}

/** Shows nothing for a folder that is closed. */
function Listing({ path }: { path: string }) {
  const folder = useFolder(path);
  if (!folder) return null;
  if (folder.items.length === 0) return <p className="hint">{path === TOP ? strings.none : strings.emptyFolder}</p>;
  return (
    <ul>
      {folder.items.map((file) => (
        <Row key={file.path} file={file} />
      ))}
      {folder.next !== null && (
        <li>
          <button className="link-button" onClick={() => attempt(readFolder(path, folder.next))}>
            {strings.more}
          </button>
        </li>
      )}
    </ul>
  );
}

function Row({ file: { path, is_dir, size } }: { file: FileEntry }) {
  const open = useFolder(path) !== undefined;
  const name = <span className="truncate">{path.slice(path.lastIndexOf("/") + 1)}</span>;
  if (!is_dir) {
    return (
      <li className="file" title={path}>
        <FileIcon path={path} />
        {name}
        <small>{formatBytes(size)}</small>
      </li>
    );
  }
  return (
    <li>
      <button
        className="file"
        title={path}
        aria-expanded={open}
        onClick={() => (open ? closeFolder(path) : attempt(readFolder(path)))}
      >
        {open ? <FolderOpen /> : <Folder />}
        {name}
      </button>
      <Listing path={path} />
    </li>
  );
}

// A file may well be named `constructor`.
const useFolder = (path: string) =>
  useWorkspace(({ folders }) => (Object.hasOwn(folders, path) ? folders[path] : undefined));
