// The open session's jobs, and which of them the pane shows.
import { call } from "@/shared/api/backend";
import type { Job } from "@/shared/api/bindings";
import { everyItem } from "@/shared/api/pages";
import { showTab } from "@/shared/navigation/tabs";
import { upsert } from "@/shared/state/collections";
import type { SessionFollower } from "@/shared/state/follower";
import { sessionView } from "@/shared/state/sessionView";

interface Jobs {
  all: Job[];
  /** Null means the newest. */
  chosenId: string | null;
}

const putJob = (jobs: Jobs, job: Job): Jobs => ({
  ...jobs,
  all: upsert(jobs.all, job, (other) => other.job_id),
});

const view = sessionView<Jobs>({ all: [], chosenId: null }, (jobs, event) =>
  event.type === "job_changed" ? putJob(jobs, event.job) : jobs,
);
export const useJobs = view.store;

export const jobs: SessionFollower = {
  open(sessionId) {
    view.show(sessionId);
    return view.load(
      (session_id) => everyItem((page) => call("list_jobs", { session_id, ...page })),
      (known, all) => ({ ...known, all }),
    );
  },
  apply: view.apply,
};

export const isLive = ({ state }: Job) => state === "queued" || state === "running";

export function showJob(jobId: string) {
  useJobs.setState({ chosenId: jobId });
  showTab("jobs");
}

export const cancelJob = (job_id: string) =>
  view.load((session_id) => call("cancel_job", { session_id, job_id }), putJob);

export const refreshJob = (job_id: string) =>
  view.load((session_id) => call("refresh_job", { session_id, job_id }), putJob);
