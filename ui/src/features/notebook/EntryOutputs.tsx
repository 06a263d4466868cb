// An entry's outputs. Until its present cell runs, they are those of its last run, and say so.
import { CellState } from "@/entities/cell/CellState";
import { strings as cellStrings } from "@/entities/cell/strings";
import { Outputs } from "@/features/outputs/Outputs";
import type { Cell, Entry } from "@/shared/api/bindings";
import type { EarlierRun } from "./earlierRun";
import { strings } from "./strings";
import { setFolded, useIsFolded } from "./view";

function captionOf(cell: Cell, earlier: EarlierRun): string | undefined {
  if (earlier.activity === "running") return cellStrings.earlierRunning;
  if (earlier.cell.outputs.length === 0 && earlier.cell.status !== "error") return undefined;
  if (earlier.cell.code !== cell.code || earlier.cell.language !== cell.language) return cellStrings.earlierCode;
  return cellStrings.earlierOutputs;
}

interface Props {
  sessionId: string;
  entry: Entry;
  /** The entry's cell, with its live state. */
  cell: Cell;
  earlier?: EarlierRun;
}

/** A cell whose outputs were cleared keeps its status, but loses its number. */
const isCleared = ({ cell, execution_count }: Entry) =>
  cell.status !== null && cell.state_revision !== null && execution_count === null && cell.outputs.length === 0;

export function EntryOutputs({ sessionId, entry, cell, earlier }: Props) {
  const shown = earlier?.cell ?? cell;
  const isLoading = entry.omitted_bytes > 0;
  const isFolded = useIsFolded(sessionId, entry.entry_id) && (shown.outputs.length > 0 || isLoading);
  if (isFolded) {
    return (
      <div className="outputs">
        <button className="link-button" onClick={() => setFolded(sessionId, [entry.entry_id], false)}>
          {strings.unfold}
        </button>
      </div>
    );
  }
  if (isLoading) return <div className="outputs awaited" aria-busy />;
  if (isCleared(entry)) return null;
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
