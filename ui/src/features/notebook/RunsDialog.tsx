// A cell's runs, newest first, each with its code and its outputs.
import { useCallback, useState } from "react";
import { CellState } from "@/entities/cell/CellState";
import { syntaxOf } from "@/entities/notebook/actions";
import { codeOf } from "@/entities/notebook/edits";
import { findEntry, indexOfEntry } from "@/entities/notebook/store";
import { Outputs } from "@/features/outputs/Outputs";
import { call } from "@/shared/api/backend";
import type { Cell } from "@/shared/api/bindings";
import { Dialog } from "@/shared/design/Dialog";
import { formatDateTime } from "@/shared/design/quantities";
import { Code } from "@/shared/editor/Code";
import { useFetched } from "@/shared/forms/useFetched";
import { rewriting } from "./arranging";
import { arrange } from "./changes";
import { enqueue } from "./commandMode";
import { strings } from "./strings";

const RUNS_PER_PAGE = 10;

interface Props {
  sessionId: string;
  entryId: string;
  onClose: () => void;
}

export function RunsDialog(props: Props) {
  const number = indexOfEntry(props.sessionId, props.entryId) + 1;
  return (
    <Dialog title={strings.runs.title(number)} className="sheet cells-dialog" onClose={props.onClose}>
      <div className="sheet-body" tabIndex={0} role="group" aria-label={strings.runs.title(number)}>
        <RunsFrom {...props} cursor={null} />
      </div>
    </Dialog>
  );
}

function RunsFrom({ cursor, ...props }: Props & { cursor: string | null }) {
  const { sessionId, entryId } = props;
  const [wantsMore, setWantsMore] = useState(false);
  const read = useCallback(
    () => call("list_runs", { session_id: sessionId, entry_id: entryId, cursor, limit: RUNS_PER_PAGE }),
    [sessionId, entryId, cursor],
  );
  const { value: page, failure } = useFetched(read, null);
  if (!page) return failure;
  return (
    <>
      {page.items.length === 0 && cursor === null && <p className="hint">{strings.runs.none}</p>}
      {page.items.map((cell) => (
        <Run key={cell.cell_id} {...props} cell={cell} />
      ))}
      {page.next !== null && wantsMore && <RunsFrom {...props} cursor={page.next} />}
      {page.next !== null && !wantsMore && (
        <button className="link-button" onClick={() => setWantsMore(true)}>
          {strings.runs.more}
        </button>
      )}
    </>
  );
}

function Run({ sessionId, entryId, onClose, cell }: Props & { cell: Cell }) {
  const entry = findEntry(sessionId, entryId);
  function takeCode() {
    onClose();
    enqueue(sessionId, () => entry && arrange(sessionId, [rewriting(entry, cell.code)]));
  }
  return (
    <section className="past-cell">
      <header>
        <strong>{cell.state_revision === null ? strings.runs.fromFile : `[${cell.state_revision}]`}</strong>
        {cell.state_revision !== null && <span>{formatDateTime(cell.created_at, "medium")}</span>}
        <CellState cell={cell} activity="idle" />
        <span className="spacer" />
        {entry && codeOf(entry) !== cell.code && (
          <button className="link-button" onClick={takeCode}>
            {strings.runs.takeCode}
          </button>
        )}
      </header>
      <Code code={cell.code} syntax={syntaxOf(cell)} />
      <Outputs cell={cell} brief />
    </section>
  );
}
