// A cell that was deleted while it ran. It holds up the kernel, and may be waiting for input.
import { useRunningAmong } from "@/entities/cell/store";
import { Callout } from "@/shared/design/Callout";
import { restore } from "./arranging";
import { enqueue } from "./commandMode";
import { useDeleted, type Deleted } from "./deleted";
import { strings } from "./strings";

const cellIdsOf = ({ cellId, earlierIds }: Deleted) => [cellId, ...earlierIds];

export function DeletedRun({ sessionId }: { sessionId: string }) {
  const deleted = useDeleted(sessionId);
  const runningId = useRunningAmong(deleted.flatMap(cellIdsOf));
  if (runningId === undefined) return null;
  const cellId = deleted.find((candidate) => cellIdsOf(candidate).includes(runningId))?.cellId;
  const action = (
    <button className="button small" onClick={() => enqueue(sessionId, () => restore(sessionId, cellId))}>
      {strings.bringBack}
    </button>
  );
  return (
    <Callout tone="info" action={action}>
      {strings.deletedRuns}
    </Callout>
  );
}
