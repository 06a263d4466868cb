// A cell that the agent ran, with its output shown and its code collapsed.
import { ChevronRight } from "lucide-react";
import { memo, useState } from "react";
import { CellState } from "@/entities/cell/CellState";
import { useCell } from "@/entities/cell/store";
import { strings as cellStrings } from "@/entities/cell/strings";
import { useEntries } from "@/entities/notebook/store";
import { useOpenId } from "@/entities/session/store";
import { CellNotes } from "@/features/notebook/CellNotes";
import { Outputs } from "@/features/outputs/Outputs";
import { call } from "@/shared/api/backend";
import type { Cell } from "@/shared/api/bindings";
import { Code } from "@/shared/editor/Code";
import { runInBackground } from "@/shared/state/notices";
import { strings } from "./strings";

interface Props {
  stored: Cell;
  waiting: boolean;
  /** Only the latest cell offers to install a missing package: after it, the agent installed it or did without. */
  latest: boolean;
}

export const AgentCell = memo(function AgentCell({ stored, waiting, latest }: Props) {
  const [open, setOpen] = useState(false);
  const { cell, activity } = useCell(stored);
  const sessionId = useOpenId();
  const again =
    latest && sessionId !== null ? { sessionId, onRun: () => runInBackground(runAgain(sessionId, cell)) } : undefined;
  const queued = waiting && activity === "idle" && cell.status === null;
  return (
    <div className="work agent-cell" data-source={cell.cell_id}>
      <button className="work-title" title={strings.code} aria-expanded={open} onClick={() => setOpen(!open)}>
        <ChevronRight />
        <strong>{cellStrings.syntax[cell.language]}</strong>
        <code className="truncate">{firstMeaningfulLine(cell.code)}</code>
        <CellState cell={cell} activity={queued ? "queued" : activity} />
      </button>
      {open && <Code code={cell.code} syntax={cell.language} />}
      <Outputs cell={cell} brief />
      <CellNotes cell={cell} again={again} />
    </div>
  );
});

/** Reruns the cell's notebook entry if it still has one, and otherwise runs the code as a new cell. */
function runAgain(session_id: string, { cell_id, code, language }: Cell): Promise<unknown> {
  const entry = useEntries.getState().entries.find((candidate) => candidate.cell.cell_id === cell_id);
  return entry
    ? call("run_cells", { session_id, entry_ids: [entry.entry_id] })
    : call("run_repl", { session_id, code, language });
}

/** The first line that is not blank or an import. */
function firstMeaningfulLine(code: string): string {
  const lines = code.slice(0, 2000).trim().split("\n");
  return lines.find((line) => !/^(?:\s*$|import |from \S+ import |library\()/.test(line)) ?? lines[0] ?? "";
}
