// How a cell is doing, or how it ended and what it cost.
import type { Activity, Cell } from "../api/bindings";
import { formatBytes, formatDuration } from "../design/quantities";
import { Spinner } from "../design/Spinner";
import { strings } from "./strings";

export function CellState({ cell: { status, usage }, activity }: { cell: Cell; activity: Activity }) {
  if (activity !== "idle") {
    return (
      <span className="cell-state">
        {activity === "running" && <Spinner label={strings.running} />}
        {strings[activity]}
      </span>
    );
  }
  return (
    <span className="cell-state">
      {status && status !== "ok" && <span className={`tag ${status}`}>{strings.status[status]}</span>}
      {usage && (
        <span title={strings.cost(usage.cpu_ms === null ? null : formatDuration(usage.cpu_ms))}>
          {formatDuration(usage.wall_ms)}
          {usage.peak_memory_bytes !== null && ` · ${formatBytes(usage.peak_memory_bytes)}`}
        </span>
      )}
    </span>
  );
}
