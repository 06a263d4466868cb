// How far a save or a wake has come, and the way to skip it.
import { strings as cellStrings } from "@/entities/cell/strings";
import { call } from "@/shared/api/backend";
import { Job } from "@/shared/design/Job";
import { attempt } from "@/shared/state/notices";
import type { Moving } from "./store";
import { strings } from "./strings";

/** `owner` names the session, where it may not be the open one. */
export function TransferProgress({ moving, owner }: { moving: Moving; owner?: string }) {
  const { session_id, language, transfer, done_bytes, total_bytes } = moving;
  return (
    <Job
      title={strings.transfer[transfer](cellStrings.syntax[language])}
      detail={[strings.amount(done_bytes, total_bytes), owner].filter(Boolean).join(" · ")}
      part={done_bytes}
      whole={total_bytes}
    >
      <button
        className="button small"
        title={strings.skipHint[transfer]}
        onClick={() => attempt(call("skip_snapshot", { session_id, language }))}
      >
        {strings.skip}
      </button>
    </Job>
  );
}
