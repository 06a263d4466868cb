// The files that a cell or a turn deleted, with a button that brings them all back.
import { Undo2 } from "lucide-react";
import { useState } from "react";
import { refreshSoon } from "@/entities/file/store";
import { useOpenId } from "@/entities/session/store";
import { useMarks } from "@/entities/turn/undoMarks";
import { call } from "@/shared/api/backend";
import { Callout } from "@/shared/design/Callout";
import { runInBackground, showError } from "@/shared/state/notices";
import "./deletedFiles.css";
import { strings } from "./strings";

const NAMED = 5;

export function DeletedFiles({ by, id }: { by: "cell_id" | "turn_id"; id: string }) {
  const sessionId = useOpenId();
  const deletions = useMarks((marks) => marks.deletions).filter((deletion) => deletion[by] === id);
  const [busy, setBusy] = useState(false);
  if (deletions.length === 0 || sessionId === null) return null;
  const count = deletions.reduce((sum, deletion) => sum + deletion.count, 0);
  const paths = deletions.flatMap((deletion) => deletion.paths);

  async function restore(session_id: string) {
    setBusy(true);
    const { notes } = await call("restore_deleted", { session_id, [by]: id }).finally(() => setBusy(false));
    refreshSoon();
    for (const note of notes) showError(new Error(note));
  }

  const button = (
    <button className="button small" disabled={busy} onClick={() => runInBackground(restore(sessionId))}>
      <Undo2 />
      {strings.restoreDeleted(count)}
    </button>
  );
  return (
    <div className="deleted-files" title={paths.join("\n")}>
      <Callout tone="warning" action={button}>
        <strong>{strings.deleted(count)}</strong>{" "}
        {strings.deletedNames(paths.slice(0, NAMED), Math.max(0, count - NAMED))}
      </Callout>
    </div>
  );
}
