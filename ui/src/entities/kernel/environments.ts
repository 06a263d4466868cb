// The interpreters on this computer and in the open workspace, looked for only when they are about to be shown.
import { useEffect, useState } from "react";
import { call } from "@/shared/api/backend";
import type { Env } from "@/shared/api/bindings";
import { everyItem } from "@/shared/api/pages";
import { showError } from "@/shared/state/notices";
import { useSessionId } from "@/shared/state/shownSessions";
import { useEnvironmentJobs } from "./environmentJobs";

/** Undefined while the first search goes on. */
export function useEnvironments(): Env[] | undefined {
  const [environments, setEnvironments] = useState<Env[]>();
  const session_id = useSessionId();
  const builds = useEnvironmentJobs((jobs) => jobs.builds);
  useEffect(() => {
    everyItem((page) => call("list_envs", { session_id, ...page })).then(setEnvironments, (error: unknown) => {
      setEnvironments([]);
      showError(error);
    });
  }, [session_id, builds]);
  return environments;
}
