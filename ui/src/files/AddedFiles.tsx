// The files that are arriving, and those that just have, under the names that they got.
import { X } from "lucide-react";
import { Callout } from "../design/Callout";
import { IconButton } from "../design/IconButton";
import { Meter } from "../design/Meter";
import { Spinner } from "../design/Spinner";
import { inSession } from "../sessions/store";
import { cancelCopies, useArrivals } from "./arrivals";
import { FileIcon } from "./FileIcon";
import { systemName } from "./paths";
import { strings } from "./strings";

const MOST = 4;

export function AddedFiles() {
  const { added, notes, copies, progress } = useArrivals();
  if (added.length === 0 && copies === 0) return null;
  return (
    <div className="added-files" role="status">
      {added.slice(0, MOST).map((path, index) => (
        <span key={index} className="chip" title={path}>
          <FileIcon path={path} />
          <span className="truncate">{path}</span>
        </span>
      ))}
      {added.length > MOST && <span className="hint">{strings.andMore(added.length - MOST)}</span>}
      {notes.length > 0 && <Callout tone="info">{notes.join("\n")}</Callout>}
      {copies > 0 && (
        <div className="copying">
          <Spinner label={strings.copying} />
          <span className="truncate">
            {progress ? strings.copyingFile(systemName(progress.path)) : strings.copying}
          </span>
          <span className="spacer" />
          {progress && (
            <>
              <small>{strings.copied(progress.done_bytes, progress.total_bytes)}</small>
              <Meter label={strings.copying} part={progress.done_bytes} whole={progress.total_bytes} />
            </>
          )}
          <IconButton icon={X} label={strings.cancelCopy} onClick={() => inSession(cancelCopies)} />
        </div>
      )}
    </div>
  );
}
