// Puts a cell that ran outside the notebook into it, with its outputs. Once it is there, the button leads to it.
import { BookOpen, BookPlus } from "lucide-react";
import { useState } from "react";
import { revealEntry, useEntries } from "@/entities/notebook/store";
import { call } from "@/shared/api/backend";
import type { Cell } from "@/shared/api/bindings";
import { runInBackground } from "@/shared/state/notices";
import { strings } from "./strings";

interface Props {
  sessionId: string;
  cell: Cell;
  /** Shows only the icon. */
  isCompact?: boolean;
}

export function KeepButton({ sessionId, cell: { cell_id, status }, isCompact = false }: Props) {
  const isInNotebook = useEntries(({ entries }) => entries.some((entry) => entry.cell.cell_id === cell_id));
  const [isAdding, setAdding] = useState(false);
  const label = isInNotebook ? strings.showInNotebook : strings.addToNotebook;

  function onClick() {
    if (isInNotebook) return runInBackground(revealEntry(cell_id));
    if (isAdding) return;
    setAdding(true);
    runInBackground(call("keep_cell", { session_id: sessionId, cell_id }).finally(() => setAdding(false)));
  }

  return (
    <button
      className={isCompact ? "icon-button keep" : "button small"}
      aria-label={label}
      title={label}
      data-kept={isInNotebook}
      disabled={status === null}
      onClick={onClick}
    >
      {isInNotebook ? <BookOpen /> : <BookPlus />}
      {!isCompact && label}
    </button>
  );
}
