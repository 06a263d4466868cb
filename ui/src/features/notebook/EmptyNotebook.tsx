// A notebook with no cells. After its last cell is deleted, this takes the keys, so that Z brings the cell back.
import { NotebookPen, Undo2 } from "lucide-react";
import { useEffect, useRef } from "react";
import { useSession } from "@/entities/notebook/session";
import { NO_CELL, useSelection } from "@/entities/notebook/store";
import { perform } from "./commandMode";
import { useDeleted } from "./deleted";
import { onCommandKey } from "./keys";
import { strings } from "./strings";

export function EmptyNotebook({ sessionId }: { sessionId: string | null }) {
  const box = useRef<HTMLDivElement>(null);
  const isSelected = useSelection(({ id }) => id === NO_CELL);
  const isFile = Boolean(useSession()?.notebook_path);
  const hasDeleted = useDeleted(sessionId).length > 0;
  useEffect(() => {
    if (isSelected) box.current?.focus();
  }, [isSelected]);
  return (
    <div
      ref={box}
      className="notebook-empty"
      tabIndex={-1}
      onKeyDown={(event) => sessionId !== null && onCommandKey(event, (action) => perform(sessionId, action))}
    >
      <NotebookPen />
      <h2>{isFile ? strings.emptyFileTitle : strings.emptyTitle}</h2>
      <p>{isFile ? strings.emptyFileText : strings.emptyText}</p>
      {sessionId !== null && hasDeleted && (
        <button className="button small" onClick={() => perform(sessionId, "restore")}>
          <Undo2 />
          {strings.commands.restore}
        </button>
      )}
    </div>
  );
}
