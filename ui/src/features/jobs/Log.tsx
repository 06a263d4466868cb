// A job's log, which is read only while it can be seen.
import Anser from "anser";
import { useEffect, useMemo, useRef, useState, useSyncExternalStore } from "react";
import { applyControlCharacters } from "@/entities/cell/streamText";
import { call } from "@/shared/api/backend";
import type { Job } from "@/shared/api/bindings";
import { messageOf } from "@/shared/api/refusal";
import { Callout } from "@/shared/design/Callout";
import { Feed, type FeedHandle } from "@/shared/design/Feed";
import { isLive } from "./store";
import { strings } from "./strings";
import { appendToTail, type Tail } from "./tail";

const POLL_MS = 1000;

export function Log({ sessionId, job }: { sessionId: string; job: Job }) {
  const { tail, failure } = useTail(sessionId, job.job_id, isLive(job));
  const text = useMemo(() => Anser.ansiToText(applyControlCharacters(tail?.text ?? "")), [tail]);
  const feed = useRef<FeedHandle>(null);

  return (
    <Feed ref={feed}>
      {tail?.isCut && <p className="hint">{strings.logCut}</p>}
      {text !== "" && (
        <pre className="job-log" role="log" aria-live="off" aria-label={strings.views.log} tabIndex={0}>
          {text}
        </pre>
      )}
      {tail?.text === "" && <p className="hint">{emptyLogHint(job)}</p>}
      {failure !== null && job.unreachable === null && <Callout tone="error">{failure}</Callout>}
    </Feed>
  );
}

function emptyLogHint(job: Job) {
  if (job.state === "queued") return strings.notStarted;
  return isLive(job) ? strings.silentSoFar : strings.silent;
}

function watchVisibility(onChange: () => void) {
  document.addEventListener("visibilitychange", onChange);
  return () => document.removeEventListener("visibilitychange", onChange);
}

function useTail(session_id: string, job_id: string, live: boolean) {
  const [tail, setTail] = useState<Tail | null>(null);
  const [failure, setFailure] = useState<string | null>(null);
  const offset = useRef(0);
  const hidden = useSyncExternalStore(watchVisibility, () => document.hidden);

  useEffect(() => {
    if (hidden) return;
    let isActive = true;
    let timer = 0;
    async function read() {
      let grew = false;
      try {
        const piece = await call("read_job_log", { session_id, job_id, offset: offset.current });
        if (!isActive) return;
        grew = piece.next > offset.current;
        offset.current = piece.next;
        setTail((before) => appendToTail(before, piece));
        setFailure(null);
      } catch (error) {
        if (!isActive) return;
        setFailure(messageOf(error));
      }
      // The log of a job that has ended is read until it gives no more.
      if (live || grew) timer = window.setTimeout(read, live ? POLL_MS : 0);
    }
    void read();
    return () => {
      isActive = false;
      clearTimeout(timer);
    };
  }, [session_id, job_id, live, hidden]);

  return { tail, failure };
}
