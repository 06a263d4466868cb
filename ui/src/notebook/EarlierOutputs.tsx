// What a skipped cell showed when it last ran, so that a run which stops early takes no result out of reach.
import { useEffect, useState } from "react";
import { call } from "../api/backend";
import type { Cell } from "../api/bindings";
import { unlessGone } from "../api/refusal";
import { strings } from "../cells/strings";
import { Outputs } from "../outputs/Outputs";
import { attempt } from "../state/notices";

/** Null once the code differs: those outputs would not be this code's. */
async function lastRun(session_id: string, cell_id: string | null, code: string): Promise<Cell | null> {
  if (cell_id === null) return null;
  const older = await call("get_cell", { session_id, cell_id });
  if (older.code !== code) return null;
  return older.status === "skipped" ? lastRun(session_id, older.replaces, code) : older;
}

export function EarlierOutputs({ sessionId, cell: { replaces, code } }: { sessionId: string; cell: Cell }) {
  const [earlier, setEarlier] = useState<Cell | null>(null);
  useEffect(
    () => attempt(lastRun(sessionId, replaces, code).then(setEarlier, unlessGone)),
    [sessionId, replaces, code],
  );
  if (!earlier?.outputs.length) return null;
  return (
    <section className="earlier-outputs">
      <p className="hint">{strings.earlierOutputs}</p>
      <Outputs cell={earlier} brief />
    </section>
  );
}
