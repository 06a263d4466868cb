// What Assay keeps on the disk, and pruning it.
import { useState } from "react";
import { call } from "@/shared/api/backend";
import type { DiskUse } from "@/shared/api/bindings";
import { Confirm } from "@/shared/design/Confirm";
import { Meter } from "@/shared/design/Meter";
import { formatBytes } from "@/shared/design/quantities";
import { Spinner } from "@/shared/design/Spinner";
import { useAction } from "@/shared/forms/useAction";
import { useFetched } from "@/shared/forms/useFetched";
import { strings } from "./strings";

const words = strings.storage;
const PARTS = ["workspaces", "versions", "ledger", "environments", "caches"] as const;

const measure = () => call("get_disk_use", {});
const totalOf = (use: DiskUse) => PARTS.reduce((sum, part) => sum + use[part], 0);

export function Storage() {
  const { value: measured, failure } = useFetched(measure, null);
  const [pruned, setPruned] = useState<DiskUse>();
  const [asking, setAsking] = useState(false);
  const { busy, start, outcome } = useAction();
  const use = pruned ?? measured;
  if (!use) return failure || <Spinner label={words.measuring} />;
  const total = totalOf(use);

  async function prune() {
    const after = await call("prune", {});
    setPruned(after);
    return words.freed(formatBytes(Math.max(total - totalOf(after), 0)));
  }

  return (
    <>
      <h3>{words.total(formatBytes(total))}</h3>
      <div className="disk-use">
        {PARTS.map((part) => (
          <div key={part} className="setting-row">
            <span className="spacer">
              {words.parts[part][0]}
              <small>{words.parts[part][1]}</small>
            </span>
            <Meter label={words.parts[part][0] ?? part} part={use[part]} whole={total} />
            <output>{formatBytes(use[part])}</output>
          </div>
        ))}
      </div>
      <h3>{words.pruneTitle}</h3>
      <p className="hint">{words.pruneText}</p>
      <button className="button prune" disabled={busy || use.prunable === 0} onClick={() => setAsking(true)}>
        {use.prunable === 0 ? words.nothing : words.prune(formatBytes(use.prunable))}
      </button>
      {outcome}
      {asking && (
        <Confirm
          title={words.confirmTitle}
          action={words.confirm}
          onConfirm={() => start(prune())}
          onClose={() => setAsking(false)}
        >
          {words.confirmText}
        </Confirm>
      )}
    </>
  );
}
