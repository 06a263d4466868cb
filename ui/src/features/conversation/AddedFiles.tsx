// The files being copied into the workspace, and those just added, under their final names.
import { X } from "lucide-react";
import { cancelCopies, useArrivals } from "@/entities/file/arrivals";
import { FileIcon } from "@/entities/file/FileIcon";
import { systemName } from "@/entities/file/paths";
import { inSession } from "@/entities/session/store";
import { strings } from "@/features/files/strings";
import { Callout } from "@/shared/design/Callout";
import { IconButton } from "@/shared/design/IconButton";
import { Meter } from "@/shared/design/Meter";
import { Spinner } from "@/shared/design/Spinner";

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
