// What a cell asks of the user or has to tell them, below its outputs.
import type { Cell } from "../api/bindings";
import { Callout } from "../design/Callout";
import { MissingPackage } from "../environments/MissingPackage";
import { interrupt } from "../kernel/interrupts";
import { CellInput } from "../requests/CellInput";
import { useClocks } from "./clocks";
import { strings } from "./strings";

/** Where the cell can be run again, a missing package is offered too. */
export function CellNotes({ cell, again }: { cell: Cell; again?: { sessionId: string; onRun: () => void } }) {
  const long = useClocks((all) => all[cell.cell_id]?.long);
  // A child is stopped from its own row.
  const stop = cell.child_id === null && (
    <button className="button small" onClick={interrupt}>
      {strings.interrupt}
    </button>
  );
  return (
    <>
      <CellInput cell={cell} />
      <div className="cell-notes">
        {long && (
          <Callout tone="info" action={stop}>
            {strings.long}
          </Callout>
        )}
        {again && cell.missing_package !== null && (
          <MissingPackage cell={cell} name={cell.missing_package} {...again} />
        )}
      </div>
    </>
  );
}
