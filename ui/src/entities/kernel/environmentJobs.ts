// Environment builds and package installs in progress, whoever started them.
import { create } from "zustand";
import { call } from "@/shared/api/backend";
import type { Env, Language } from "@/shared/api/bindings";
import { messageOf } from "@/shared/api/refusal";
import { without } from "@/shared/state/collections";
import type { SessionFollower } from "@/shared/state/follower";

export const STARTER_NAMES: Record<Language, string> = { python: "starter", r: "starter (R)" };

interface EnvironmentJobs {
  /** The last line of each job, by `jobKey`. */
  lines: Record<string, string>;
  /** When each job was first heard of, by `jobKey`. */
  beganAt: Record<string, number>;
  /** Why a language's last build failed. */
  failures: Partial<Record<Language, string>>;
  /** Counts finished builds, so that lists of environments reload. */
  builds: number;
}

export const useEnvironmentJobs = create<EnvironmentJobs>(() => ({ lines: {}, beganAt: {}, failures: {}, builds: 0 }));

/** A job with a session is an install. One without is a build. */
export const jobKey = (language: Language, sessionId: string | null) => `${language} ${sessionId ?? ""}`;
export const useIsBuilding = (language: Language) => useEnvironmentJobs(({ lines }) => jobKey(language, null) in lines);

const setProgress = (key: string, line: string) =>
  useEnvironmentJobs.setState(({ lines, beganAt }) => ({
    lines: { ...lines, [key]: line },
    beganAt: key in lines ? beganAt : { ...beganAt, [key]: Date.now() },
  }));
const clearProgress = (key: string) => useEnvironmentJobs.setState(({ lines }) => ({ lines: without(lines, key) }));
const cancelled = new Set<Language>();

export const environments: Pick<SessionFollower, "apply"> = {
  apply(event) {
    if (event.type === "env_progress" && event.line.trim()) {
      setProgress(jobKey(event.language, event.session_id), event.line);
    }
    if (event.type !== "env_finished") return;
    clearProgress(jobKey(event.language, event.session_id));
    if (event.session_id === null) useEnvironmentJobs.setState(({ builds }) => ({ builds: builds + 1 }));
  },
};

/** Returns undefined if the build failed or was cancelled. A failure's message goes into `failures`. */
export async function build(language: Language): Promise<Env | undefined> {
  const fail = (message: string | undefined) =>
    useEnvironmentJobs.setState(({ failures }) => ({ failures: { ...failures, [language]: message } }));
  cancelled.delete(language);
  fail(undefined);
  setProgress(jobKey(language, null), "");
  try {
    return await call("create_env", { language });
  } catch (error) {
    if (!cancelled.has(language)) fail(messageOf(error));
    return undefined;
  } finally {
    clearProgress(jobKey(language, null));
  }
}

export function cancelBuild(language: Language) {
  cancelled.add(language);
  return call("cancel_env", { language });
}
