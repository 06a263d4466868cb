// Jobs as the conversation shows them: where they were submitted, and when they end with nobody waiting.
import { Play } from "lucide-react";
import { useState } from "react";
import { useShallow } from "zustand/react/shallow";
import { useChildrenOfTurn } from "@/entities/session/children";
import { runInSession } from "@/entities/session/store";
import { isPlanning } from "@/entities/turn/mode";
import { ask } from "@/entities/turn/store";
import { JobCards } from "@/features/files/history/Cards";
import { JobProblem } from "@/features/jobs/JobProblem";
import { JobRow } from "@/features/jobs/JobRow";
import { isLive, useJobs } from "@/features/jobs/store";
import { strings } from "@/features/jobs/strings";
import type { Exchange, Job, Turn } from "@/shared/api/bindings";
import { Callout } from "@/shared/design/Callout";
import { unwrapCall } from "./steps";

const useJobsWhere = (predicate: (job: Job) => boolean) => useJobs(useShallow(({ all }) => all.filter(predicate)));

/** `result` is what `submit_job` answered, which holds the job's id. */
export function StepJob({ result }: { result: string }) {
  const job = useJobs(({ all }) => all.find((candidate) => result.includes(candidate.job_id)));
  return job && <JobSummary job={job} />;
}

/** The jobs that no step of the turn shows, because a cell or a child agent submitted them. */
export function OtherJobs({ exchange: { turn, messages } }: { exchange: Exchange }) {
  const turnIds = [turn.turn_id, ...useChildrenOfTurn(turn.turn_id).map((child) => child.turn.turn_id)];
  const ofTurn = useJobsWhere(({ turn_id }) => turn_id !== null && turnIds.includes(turn_id));
  if (ofTurn.length === 0) return null;
  const results = messages
    .flatMap((message) => message.tool_calls)
    .filter((call) => unwrapCall(call.name, call.arguments).name === "submit_job")
    .map((call) => messages.find((message) => message.call_id === call.id)?.content);
  // A job's event arrives just before the tool result that names it, so wait for all results.
  if (results.includes(undefined)) return null;
  return ofTurn
    .filter((job) => !results.some((result) => result?.includes(job.job_id)))
    .map((job) => (
      <div key={job.job_id} className="work">
        <JobSummary job={job} />
      </div>
    ));
}

function JobSummary({ job }: { job: Job }) {
  return (
    <div className="followed-job">
      <JobRow job={job} title={strings.show(job.name)} />
      <div className="job-outcome">
        <JobProblem job={job} />
        <JobCards job={job} />
      </div>
    </div>
  );
}

/** Shown on the last turn, since the agent learns that a job has ended only when it is next asked something. */
export function OfferToContinue({ turn: { finished_at } }: { turn: Turn }) {
  const [sent, setSent] = useState(false);
  const names = useJobsWhere(
    (job) => !isLive(job) && job.state !== "cancelled" && (job.finished_at ?? 0) > (finished_at ?? Infinity),
  ).map((job) => job.name);
  if (names.length === 0) return null;
  function resume() {
    setSent(true);
    runInSession((id) => ask(id, strings.resumeMessage(names), isPlanning(id)).finally(() => setSent(false)));
  }
  const action = (
    <button className="button small" disabled={sent} onClick={resume}>
      <Play />
      {strings.resume}
    </button>
  );
  return (
    <Callout tone="info" action={action}>
      {strings.ended(names)}
    </Callout>
  );
}
