// A cell that was deleted while it ran. It holds up the kernel, and may be waiting for input.
import { useRunningAmong } from "../cells/store";
import { Callout } from "../design/Callout";
import { attempt } from "../state/notices";
import { restore } from "./arranging";
import { useDeleted } from "./deleted";
import { strings } from "./strings";

export function DeletedRun({ sessionId }: { sessionId: string }) {
  const deleted = useDeleted(sessionId);
  const cellId = useRunningAmong(deleted.map((one) => one.cellId));
  if (cellId === undefined) return null;
  const action = (
    <button className="button small" onClick={() => attempt(restore(sessionId, cellId))}>
      {strings.bringBack}
    </button>
  );
  return (
    <Callout tone="info" action={action}>
      {strings.deletedRuns}
    </Callout>
  );
}
