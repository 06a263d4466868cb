// The files that an export will hold.
import { useState } from "react";
import { formatBytes } from "@/shared/design/quantities";
import "./exchange.css";
import { strings } from "./strings";

const FILES_PER_PAGE = 500;

interface FileListProps {
  files: { path: string; size: number; earlier_versions?: number }[];
  withEarlier?: boolean;
  leftOut?: string[];
  /** Without it, no file can be left out. */
  onChange?: (leftOut: string[]) => void;
}

export function FileList({ files, withEarlier, leftOut = [], onChange }: FileListProps) {
  const [shown, setShown] = useState(FILES_PER_PAGE);
  if (files.length === 0) return null;
  const toggle = (path: string) =>
    onChange?.(leftOut.includes(path) ? leftOut.filter((other) => other !== path) : [...leftOut, path]);
  return (
    <ul className="package-files">
      {files.slice(0, shown).map(({ path, size, earlier_versions = 0 }) => (
        <li key={path}>
          <label>
            {onChange && <input type="checkbox" checked={!leftOut.includes(path)} onChange={() => toggle(path)} />}
            <span className="truncate" title={path}>
              {path}
            </span>
            <span className="spacer" />
            {withEarlier && earlier_versions > 0 && <small>{strings.earlierVersions(earlier_versions)}</small>}
            <small>{formatBytes(size)}</small>
          </label>
        </li>
      ))}
      {files.length > shown && (
        <li>
          <button className="button quiet small" onClick={() => setShown(shown + FILES_PER_PAGE)}>
            {strings.moreFiles(files.length - shown)}
          </button>
        </li>
      )}
    </ul>
  );
}
