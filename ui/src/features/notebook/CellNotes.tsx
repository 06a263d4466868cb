// What a cell asks of the user or has to tell them, below its outputs.
import { useClocks } from "@/entities/cell/clocks";
import { strings } from "@/entities/cell/strings";
import { interrupt } from "@/entities/kernel/interrupts";
import { MissingPackage } from "@/features/kernels/environments/MissingPackage";
import type { Cell } from "@/shared/api/bindings";
import { Callout } from "@/shared/design/Callout";
import { CellInput } from "./CellInput";

/** With `again`, the cell can be rerun, so installing a missing package is offered too. */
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
