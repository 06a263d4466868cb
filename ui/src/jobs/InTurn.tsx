// Jobs as the conversation shows them: where they were submitted, and when they end with nobody waiting.
import { Play } from "lucide-react";
import { useState } from "react";
import { useShallow } from "zustand/react/shallow";
import type { Exchange, Job, Turn } from "../api/bindings";
import { JobCards } from "../artifacts/Cards";
import { useChildrenOfTurn } from "../children/store";
import { unwrapCall } from "../conversation/steps";
import { isPlanning } from "../conversation/mode";
import { ask } from "../conversation/store";
import { Callout } from "../design/Callout";
import { inSession } from "../sessions/store";
import { JobRow } from "./JobRow";
import { isLive, useJobs } from "./store";
import { strings } from "./strings";
import { Trouble } from "./Trouble";

const useJobsWhere = (wanted: (job: Job) => boolean) => useJobs(useShallow(({ all }) => all.filter(wanted)));

/** `result` is what `submit_job` answered, which holds the job's id. */
export function StepJob({ result }: { result: string }) {
  const job = useJobs(({ all }) => all.find((one) => result.includes(one.job_id)));
  return job && <Followed job={job} />;
}

/** Those that no step of the turn shows: a cell or a child submitted them. */
export function OtherJobs({ exchange: { turn, messages } }: { exchange: Exchange }) {
  const turnIds = [turn.turn_id, ...useChildrenOfTurn(turn.turn_id).map((child) => child.turn.turn_id)];
  const ofTurn = useJobsWhere(({ turn_id }) => turn_id !== null && turnIds.includes(turn_id));
  if (ofTurn.length === 0) return null;
  const results = messages
    .flatMap((message) => message.tool_calls)
    .filter((call) => unwrapCall(call.name, call.arguments).name === "submit_job")
    .map((call) => messages.find((message) => message.call_id === call.id)?.content);
  // A job is announced just before the result that names it.
  if (results.includes(undefined)) return null;
  return ofTurn
    .filter((job) => !results.some((result) => result?.includes(job.job_id)))
    .map((job) => (
      <div key={job.job_id} className="work">
        <Followed job={job} />
      </div>
    ));
}

function Followed({ job }: { job: Job }) {
  return (
    <div className="followed-job">
      <JobRow job={job} title={strings.show(job.name)} />
      <div className="job-outcome">
        <Trouble job={job} />
        <JobCards job={job} />
      </div>
    </div>
  );
}

/** For the session's last turn. The agent hears of a job only when it is next asked something. */
export function OfferToContinue({ turn: { finished_at } }: { turn: Turn }) {
  const [sent, setSent] = useState(false);
  const names = useJobsWhere(
    (job) => !isLive(job) && job.state !== "cancelled" && (job.finished_at ?? 0) > (finished_at ?? Infinity),
  ).map((job) => job.name);
  if (names.length === 0) return null;
  function resume() {
    setSent(true);
    inSession((id) => ask(id, strings.resumeMessage(names), isPlanning(id)).finally(() => setSent(false)));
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
