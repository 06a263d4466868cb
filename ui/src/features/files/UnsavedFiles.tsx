// The files with unsaved edits. Edits stay within reach here even when a cell or another program removes their file.
import { Pencil } from "lucide-react";
import { openFile } from "@/entities/file/openFile";
import { useDraftPaths } from "@/features/viewers/text/drafts";
import { strings } from "./strings";

export function UnsavedFiles({ sessionId }: { sessionId: string }) {
  const paths = useDraftPaths(sessionId);
  if (paths.length === 0) return null;
  return (
    <div className="unsaved-files" role="group" aria-label={strings.unsaved}>
      <h3 className="eyebrow">{strings.unsaved}</h3>
      {paths.map((path) => (
        <button key={path} className="file" onClick={() => openFile(path)}>
          <Pencil />
          <span className="truncate">{path}</span>
        </button>
      ))}
    </div>
  );
}
