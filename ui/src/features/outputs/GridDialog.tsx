// An output's table in the grid, and the whole variable behind it while its kernel has one.
import { useEffect, useMemo, useState } from "react";
import { createPortal } from "react-dom";
import { call } from "@/shared/api/backend";
import { Dialog } from "@/shared/design/Dialog";
import { SegmentedControl } from "@/shared/design/SegmentedControl";
import { Grid } from "@/shared/grid/Grid";
import type { ReadRows } from "@/shared/grid/usePages";
import { useSessionId } from "@/shared/state/shownSessions";
import { gridTable, shownVariable } from "./gridTable";
import type { PlainTable } from "./plainTable";
import { strings } from "./strings";

const SOURCES = ["output", "variable"] as const;

interface Variable {
  name: string;
  read: ReadRows;
}

/** Rejects if the kernel is not running, or has no table of that name. */
async function findVariable(session_id: string, cell_id: string): Promise<Variable | undefined> {
  const { code, language, child_id } = await call("get_cell", { session_id, cell_id });
  const name = shownVariable(code);
  if (name === undefined || child_id !== null) return undefined;
  const read: ReadRows = (offset, limit) => call("preview_variable", { session_id, language, name, offset, limit });
  await read(0, 1);
  return { name, read };
}

export function GridDialog(props: { table: PlainTable; cellId?: string | null; onClose: () => void }) {
  const { table, cellId, onClose } = props;
  const sessionId = useSessionId();
  const [source, setSource] = useState<(typeof SOURCES)[number]>("output");
  const [variable, setVariable] = useState<Variable>();
  useEffect(() => {
    if (sessionId !== null && cellId) findVariable(sessionId, cellId).then(setVariable, () => setVariable(undefined));
  }, [sessionId, cellId]);
  const readOutput = useMemo((): ReadRows => {
    const { columns, rows } = gridTable(table);
    const notes = table.note ? [strings.outputNote(table.note)] : [];
    const whole = { columns, row_count: rows.length, notes, sheets: [], reading: null };
    return async (offset, limit) => ({ ...whole, rows: rows.slice(offset, offset + limit) });
  }, [table]);

  return createPortal(
    // Keys typed in a dialog are not shortcuts of the cell around the table.
    <div onKeyDown={(event) => event.stopPropagation()}>
      <Dialog title={strings.table} className="grid-dialog" onClose={onClose}>
        {variable && (
          <SegmentedControl
            label={strings.gridSource}
            options={SOURCES}
            names={{ output: strings.asShown, variable: strings.wholeVariable(variable.name) }}
            value={source}
            onChange={setSource}
          />
        )}
        <Grid
          key={source}
          label={strings.table}
          read={variable && source === "variable" ? variable.read : readOutput}
        />
      </Dialog>
    </div>,
    document.body,
  );
}
