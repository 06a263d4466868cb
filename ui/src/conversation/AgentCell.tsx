// A cell that the agent ran: its output in view, its code a click away.
import { ChevronRight } from "lucide-react";
import { memo, useState } from "react";
import type { Cell } from "../api/bindings";
import { CellNotes } from "../cells/CellNotes";
import { CellState } from "../cells/CellState";
import { useCell } from "../cells/store";
import { strings as cellStrings } from "../cells/strings";
import { Code } from "../editor/Code";
import { Outputs } from "../outputs/Outputs";
import { strings } from "./strings";

export const AgentCell = memo(function AgentCell({ stored, waiting }: { stored: Cell; waiting: boolean }) {
  const [open, setOpen] = useState(false);
  const { cell, activity } = useCell(stored);
  const queued = waiting && activity === "idle" && cell.status === null;
  return (
    <div className="work agent-cell">
      <button className="work-title" title={strings.code} aria-expanded={open} onClick={() => setOpen(!open)}>
        <ChevronRight />
        <strong>{cellStrings.syntax[cell.language]}</strong>
        <code className="truncate">{gist(cell.code)}</code>
        <CellState cell={cell} activity={queued ? "queued" : activity} />
      </button>
      {open && <Code code={cell.code} syntax={cell.language} />}
      <Outputs cell={cell} brief />
      <CellNotes cell={cell} />
    </div>
  );
});

/** The first line that says more than which libraries are used. */
function gist(code: string): string {
  const lines = code.slice(0, 2000).trim().split("\n");
  return lines.find((line) => !/^(?:\s*$|import |from \S+ import |library\()/.test(line)) ?? lines[0] ?? "";
}
