// Why a job failed, waits or cannot be followed, in plain words.
import { RefreshCw } from "lucide-react";
import { useState } from "react";
import type { Job } from "@/shared/api/bindings";
import { Callout } from "@/shared/design/Callout";
import { Spinner } from "@/shared/design/Spinner";
import { runInBackground } from "@/shared/state/notices";
import { isLive, refreshJob } from "./store";
import { strings } from "./strings";

export function JobProblem({ job }: { job: Job }) {
  const { state, cause, exit_code, detail, unreachable } = job;
  return (
    <>
      {unreachable !== null && <Unreachable job={job} />}
      {state === "failed" ? (
        <Callout tone="error">
          {cause ? strings.reasons[cause] : strings.exited(exit_code)}
          {detail && <p className="hint">{detail}</p>}
        </Callout>
      ) : (
        detail && <Callout tone={state === "completed" ? "warning" : "info"}>{detail}</Callout>
      )}
    </>
  );
}

function Unreachable({ job }: { job: Job }) {
  const [busy, setBusy] = useState(false);
  function reconnect() {
    setBusy(true);
    runInBackground(refreshJob(job.job_id).finally(() => setBusy(false)));
  }
  const action = (
    <button className="button small" disabled={busy} onClick={reconnect}>
      {busy ? <Spinner label={strings.reconnecting} /> : <RefreshCw />}
      {strings.reconnect}
    </button>
  );
  return (
    <Callout tone="warning" action={action}>
      <strong>{strings.unreachable(job.compute)}</strong>
      {isLive(job) && <p>{strings.goesOn}</p>}
      <p className="hint">{job.unreachable}</p>
    </Callout>
  );
}
