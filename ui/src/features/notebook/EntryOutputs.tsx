// An entry's outputs. Until its present cell runs, they are those of its last run, and say so.
import { CellState } from "@/entities/cell/CellState";
import { strings as cellStrings } from "@/entities/cell/strings";
import { toggleFolded, useFolded } from "@/entities/notebook/store";
import { Outputs } from "@/features/outputs/Outputs";
import type { Cell } from "@/shared/api/bindings";
import type { EarlierRun } from "./earlierRun";
import { strings } from "./strings";

function captionOf(cell: Cell, earlier: EarlierRun): string | undefined {
  if (earlier.activity === "running") return cellStrings.earlierRunning;
  if (earlier.cell.outputs.length === 0 && earlier.cell.status !== "error") return undefined;
  if (earlier.cell.code !== cell.code || earlier.cell.language !== cell.language) return cellStrings.earlierCode;
  return cellStrings.earlierOutputs;
}

export function EntryOutputs({ entryId, cell, earlier }: { entryId: string; cell: Cell; earlier?: EarlierRun }) {
  const shown = earlier?.cell ?? cell;
  const folded = useFolded((all) => all[entryId] === true) && shown.outputs.length > 0;
  if (folded) {
    return (
      <div className="outputs">
        <button className="link-button" onClick={() => toggleFolded(entryId)}>
          {strings.unfold}
        </button>
      </div>
    );
  }
  const caption = earlier && captionOf(cell, earlier);
  return (
    <div className={earlier && "earlier-outputs"} data-source={earlier?.cell.cell_id}>
      {earlier && caption && (
        <p className="hint">
          {caption}
          <CellState {...earlier} />
        </p>
      )}
      <Outputs cell={shown} brief={cell.status === "skipped"} />
    </div>
  );
}
