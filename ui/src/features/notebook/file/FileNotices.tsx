// What keeps a notebook's file from being saved, each with a way on.
import { openFile, textFallback } from "@/entities/file/openFile";
import { useConflictIds } from "@/entities/notebook/file";
import { scrollToEntry } from "@/entities/notebook/store";
import { saveNotebookAs, useNotebookFile } from "@/entities/session/notebookFiles";
import type { NotebookFile } from "@/shared/api/bindings";
import { Callout } from "@/shared/design/Callout";
import { runInBackground } from "@/shared/state/notices";
import { strings } from "./strings";

interface Props {
  sessionId: string;
  onSave: () => void;
}

export function FileNotices({ sessionId, onSave }: Props) {
  const file = useNotebookFile(sessionId);
  const conflictIds = useConflictIds(sessionId);
  const [first] = conflictIds;
  if (!file) return null;
  const show = first !== undefined && (
    <button className="button small" onClick={() => runInBackground(scrollToEntry(sessionId, first))}>
      {strings.showConflict}
    </button>
  );
  return (
    <>
      <Problem sessionId={sessionId} file={file} onSave={onSave} />
      {show && (
        <Callout tone="warning" action={show}>
          {strings.conflicts(conflictIds.length)}
        </Callout>
      )}
    </>
  );
}

function Problem({ sessionId, file: { path, state, problem }, onSave }: Props & { file: NotebookFile }) {
  const save = (label: string) => (
    <button className="button small" onClick={onSave}>
      {label}
    </button>
  );
  const saveAs = (
    <button className="button small" onClick={() => runInBackground(saveNotebookAs(sessionId))}>
      {strings.saveAs}
    </button>
  );
  if (state === "damaged") {
    return (
      <Callout tone="error">
        {problem} {strings.damaged}
        <div className="callout-actions">
          <button
            className="button small"
            onClick={() => openFile(path, { ...textFallback(path, problem), focus: true })}
          >
            {strings.openAsText}
          </button>
          {saveAs}
        </div>
      </Callout>
    );
  }
  if (state !== "missing" && (state !== "unsaved" || problem === null)) return null;
  return (
    <Callout tone={state === "missing" ? "warning" : "error"}>
      {state === "missing" ? strings.missing(path) : strings.saveFailed(problem ?? "")}
      <div className="callout-actions">
        {save(state === "missing" ? strings.saveAgain : strings.tryAgain)}
        {saveAs}
      </div>
    </Callout>
  );
}
