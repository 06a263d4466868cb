// What the open session's turns and cells have written.
import { useEffect } from "react";
import { useChildren } from "@/entities/session/children";
import { call } from "@/shared/api/backend";
import type { Artifact } from "@/shared/api/bindings";
import type { SessionFollower } from "@/shared/state/follower";
import { runInBackground } from "@/shared/state/notices";
import { sessionView } from "@/shared/state/sessionView";
import { grouped, isResult, jobOf, type Groups } from "./versions";

const INITIAL_VERSIONS = 100;
/** The notebook's cards come from at most this many of the newest versions. A turn's record includes its own. */
const MAX_VERSIONS = 10_000;
/** Events are batched, since a cell can write thousands of files. */
const BATCH_MS = 100;

interface Written {
  byTurn: Groups;
  byCell: Groups;
  byJob: Groups;
  /** The highest version that is known of each path. */
  newest: ReadonlyMap<string, number>;
}

const view = sessionView<Written>(
  { byTurn: new Map(), byCell: new Map(), byJob: new Map(), newest: new Map() },
  (written) => written,
);
export const useWritten = view.store;

/** What a child writes shows in the turn that delegated to it. */
const rootTurnOf = ({ turn_id }: Artifact) =>
  useChildren.getState().all.find((child) => child.turn.turn_id === turn_id)?.root_turn_id ?? turn_id;

function add(written: Written, versions: Artifact[]): Written {
  const results = versions.filter(isResult);
  const newest = new Map(written.newest);
  for (const { path, version } of versions) newest.set(path, Math.max(version, newest.get(path) ?? 0));
  return {
    byTurn: grouped(written.byTurn, results, rootTurnOf),
    byCell: grouped(written.byCell, results, (artifact) => artifact.cell_id),
    byJob: grouped(written.byJob, versions, jobOf),
    newest,
  };
}

export const readPage = (session_id: string, cursor: string | null, limit = 1000) =>
  call("list_artifacts", { session_id, cursor, order: "newest", limit });

/** How far back the open session's versions have been read. */
const initialProgress = () => ({ next: null as string | null, since: -Infinity, count: 0, reading: Promise.resolve() });
let progress = initialProgress();

async function readNextPage(state: typeof progress, limit?: number) {
  const page = await view.load(
    (session_id) => readPage(session_id, state.next, limit),
    (written, { items }) => add(written, items.toReversed()),
  );
  if (!page) return;
  state.next = page.next;
  state.count += page.items.length;
  state.since = page.next === null ? -Infinity : (page.items.at(-1)?.created_at ?? -Infinity);
}

/** Loads versions back to `time`, so that a long history costs nothing until its rows are rendered. */
export function useWrittenSince(time: number) {
  useEffect(() => {
    const state = progress;
    const readBack = async () => {
      while (state === progress && state.since >= time && state.count < MAX_VERSIONS) await readNextPage(state);
    };
    state.reading = state.reading.then(readBack, readBack);
    runInBackground(state.reading);
  }, [time]);
}

let batch: Artifact[] = [];

function flush() {
  const versions = batch;
  batch = [];
  useWritten.setState((written) => add(written, versions), true);
}

export const artifacts: SessionFollower = {
  open(sessionId) {
    batch = [];
    view.show(sessionId);
    progress = initialProgress();
    progress.reading = readNextPage(progress, INITIAL_VERSIONS);
    return progress.reading;
  },
  apply(event) {
    if (event.type !== "artifact_created" || event.session_id === null || !view.shows(event.session_id)) return;
    batch.push(event);
    if (batch.length === 1) setTimeout(flush, BATCH_MS);
  },
};
