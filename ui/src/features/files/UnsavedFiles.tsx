// The files with unsaved edits and no tab. Edits stay within reach here even when their file has been removed.
import { Pencil } from "lucide-react";
import { useDraftPaths } from "@/entities/file/drafts";
import { openFile } from "@/entities/file/openFile";
import { useDocuments } from "@/shared/navigation/documents";
import { strings } from "./strings";

export function UnsavedFiles({ sessionId }: { sessionId: string }) {
  const tabs = useDocuments((documents) => documents.tabs);
  const hasTab = (path: string) => Object.values(tabs).some((tab) => tab.kind === "file" && tab.path === path);
  const paths = useDraftPaths(sessionId).filter((path) => !hasTab(path));
  if (paths.length === 0) return null;
  return (
    <div className="unsaved-files" role="group" aria-label={strings.unsaved}>
      <h3 className="eyebrow">{strings.unsaved}</h3>
      {paths.map((path) => (
        <button key={path} className="file" onClick={() => openFile(path, { asText: true })}>
          <Pencil />
          <span className="truncate">{path}</span>
        </button>
      ))}
    </div>
  );
}
