// The pane that lists the session's jobs, and follows the chosen one.
import { Square } from "lucide-react";
import { useState } from "react";
import { openFile } from "@/entities/file/openFile";
import { useOpenId } from "@/entities/session/store";
import type { Job } from "@/shared/api/bindings";
import { Confirm } from "@/shared/design/Confirm";
import { CopyButton } from "@/shared/design/CopyButton";
import { formatDateTime } from "@/shared/design/quantities";
import { SegmentedControl } from "@/shared/design/SegmentedControl";
import { showError } from "@/shared/state/notices";
import { describeResources, Fact, Paths } from "./Facts";
import { JobProblem } from "./JobProblem";
import { JobRow } from "./JobRow";
import { Log } from "./Log";
import { cancelJob, isLive, useJobs } from "./store";
import { strings } from "./strings";

const VIEWS = ["log", "script"] as const;

export function Jobs() {
  const sessionId = useOpenId();
  const { all, chosenId } = useJobs();
  const newestFirst = all.toSorted((a, b) => b.submitted_at - a.submitted_at);
  const chosen = all.find((job) => job.job_id === chosenId) ?? newestFirst[0];
  if (!chosen || sessionId === null) {
    return (
      <div className="pane-empty">
        <p className="hint">{strings.none}</p>
      </div>
    );
  }
  return (
    <div className="jobs">
      <div className="job-list" role="group" aria-label={strings.list}>
        {newestFirst.map((job) => (
          <JobRow key={job.job_id} job={job} aria-pressed={job === chosen} />
        ))}
      </div>
      <Chosen key={chosen.job_id} sessionId={sessionId} job={chosen} />
    </div>
  );
}

function Chosen({ sessionId, job }: { sessionId: string; job: Job }) {
  const [view, setView] = useState<(typeof VIEWS)[number]>("log");
  return (
    <>
      <header>
        <h2 className="truncate spacer">{job.name}</h2>
        {isLive(job) && <Cancel job={job} />}
      </header>
      <JobProblem job={job} />
      <Details job={job} />
      <section className="job-text">
        <header>
          <SegmentedControl
            label={strings.view}
            options={VIEWS}
            names={strings.views}
            value={view}
            onChange={setView}
          />
          {view === "script" && <CopyButton text={job.script} />}
        </header>
        {view === "log" ? (
          <Log sessionId={sessionId} job={job} />
        ) : (
          <pre className="job-script" tabIndex={0} role="group" aria-label={strings.views.script}>
            {job.script}
          </pre>
        )}
      </section>
    </>
  );
}

function Details({ job }: { job: Job }) {
  const { compute, scheduler_id, started_at, finished_at, folder, inputs, outputs, returned, stayed } = job;
  const isAwaited = outputs.length > 0 && returned.length + stayed.length === 0;
  return (
    <dl className="job-facts">
      <Fact name="place">{scheduler_id === null ? compute : strings.targetAndId(compute, scheduler_id)}</Fact>
      <Fact name="resources">{describeResources(job.resources)}</Fact>
      <Fact name="submitted">{formatDateTime(job.submitted_at)}</Fact>
      <Fact name="started">{started_at !== null && formatDateTime(started_at)}</Fact>
      <Fact name="finished">{finished_at !== null && formatDateTime(finished_at)}</Fact>
      <Fact name="folder">
        {folder !== null && (
          <>
            <code className="truncate" title={folder}>
              {folder}
            </code>
            <CopyButton text={folder} />
          </>
        )}
      </Fact>
      <Fact name="inputs">{inputs.length > 0 && <Paths paths={inputs} />}</Fact>
      <Fact name="outputs">{isAwaited && <Paths paths={outputs} />}</Fact>
      <Fact name="returned">{returned.length > 0 && <Paths paths={returned} onOpen={openFile} />}</Fact>
      <Fact name="stayed">{stayed.length > 0 && <Paths paths={stayed} />}</Fact>
    </dl>
  );
}

function Cancel({ job: { job_id, name, compute } }: { job: Job }) {
  const [asking, setAsking] = useState(false);
  const [sent, setSent] = useState(false);
  function cancel() {
    setSent(true);
    cancelJob(job_id).catch((error: unknown) => {
      setSent(false);
      showError(error);
    });
  }
  return (
    <>
      <button className="button small" disabled={sent} onClick={() => setAsking(true)}>
        <Square />
        {sent ? strings.cancelling : strings.cancel}
      </button>
      {asking && (
        <Confirm
          title={strings.cancelTitle}
          action={strings.cancelAction}
          onConfirm={cancel}
          onClose={() => setAsking(false)}
        >
          {strings.cancelText(name, compute)}
        </Confirm>
      )}
    </>
  );
}
