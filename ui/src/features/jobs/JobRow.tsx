// A job in one line: its name, its compute target, its state and its duration.
import { Server } from "lucide-react";
import { useEffect, useState, type ComponentProps } from "react";
import type { Job } from "@/shared/api/bindings";
import { formatDuration } from "@/shared/design/quantities";
import "./jobs.css";
import { isLive, showJob } from "./store";
import { strings } from "./strings";

const TONES = { queued: "skipped", running: "running", completed: "", failed: "error", cancelled: "skipped" };

export function JobRow({ job, ...rest }: { job: Job } & ComponentProps<"button">) {
  const { job_id, name, compute, state, cause, unreachable, started_at, finished_at } = job;
  return (
    <button className="job-row" data-state={state} onClick={() => showJob(job_id)} {...rest}>
      <Server />
      <strong className="truncate">{name}</strong>
      <span className="hint truncate spacer">{strings.on(compute)}</span>
      {started_at !== null && finished_at !== null && <small>{inSeconds(finished_at - started_at)}</small>}
      {started_at !== null && isLive(job) && unreachable === null && <Elapsed since={started_at} />}
      {unreachable !== null && <span className="tag interrupted">{strings.outOfReach}</span>}
      <span className={`tag ${TONES[state]}`}>{cause ? strings.causes[cause] : strings.states[state]}</span>
    </button>
  );
}

function Elapsed({ since }: { since: number }) {
  const [now, setNow] = useState(Date.now);
  useEffect(() => {
    const timer = setInterval(() => setNow(Date.now()), 1000);
    return () => clearInterval(timer);
  }, []);
  return <small>{inSeconds(now - since)}</small>;
}

/** Schedulers report whole seconds, and their clock may be ahead of ours. */
function inSeconds(ms: number): string {
  const seconds = Math.max(Math.round(ms / 1000), 0);
  return seconds < 60 ? strings.seconds(seconds) : formatDuration(ms);
}
