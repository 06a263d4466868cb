// Marks a notebook cell whose turn is undone.
import { useMarks } from "@/entities/turn/undoMarks";
import { strings } from "./strings";

export function UndoneTag({ cellId }: { cellId: string }) {
  if (!useMarks(({ undone }) => undone.has(cellId))) return null;
  return (
    <span className="tag interrupted" title={strings.undoneCellHint}>
      {strings.undoneCell}
    </span>
  );
}
