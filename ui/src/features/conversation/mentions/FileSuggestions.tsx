// The files that a mention could mean, above the field, which keeps the focus.
import { Folder } from "lucide-react";
import { useEffect } from "react";
import { FileIcon } from "@/entities/file/FileIcon";
import { Popover } from "@/shared/design/Popover";
import { formatBytes } from "@/shared/design/quantities";
import "./mentions.css";
import { strings } from "./strings";
import type { Mentions } from "./useMentions";

interface Props {
  anchor: Element;
  mentions: Mentions;
}

export function FileSuggestions({ anchor, mentions: { listId, suggestions, active, choose } }: Props) {
  useEffect(() => {
    document.getElementById(`${listId}-${active}`)?.scrollIntoView({ block: "nearest" });
  }, [listId, active]);

  if (suggestions.length === 0) return null;
  return (
    <Popover
      anchor={anchor}
      id={listId}
      className="menu file-offers"
      role="listbox"
      aria-label={strings.suggestions}
      onMouseDown={(event) => event.preventDefault()}
    >
      {suggestions.map((entry, index) => (
        <div
          key={entry.path}
          id={`${listId}-${index}`}
          className="menu-item"
          role="option"
          aria-selected={index === active}
          onClick={() => choose(entry)}
        >
          {entry.is_dir ? <Folder /> : <FileIcon path={entry.path} />}
          <span className="truncate">{entry.path}</span>
          {!entry.is_dir && <span className="cell-state">{formatBytes(entry.size)}</span>}
        </div>
      ))}
    </Popover>
  );
}
