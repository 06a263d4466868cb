// What the open session's turns and cells have written.
import { useEffect } from "react";
import { useChildren } from "@/entities/session/children";
import { call } from "@/shared/api/backend";
import type { Artifact } from "@/shared/api/bindings";
import type { Feature } from "@/shared/state/feature";
import { attempt } from "@/shared/state/notices";
import { sessionView } from "@/shared/state/sessionView";
import { grouped, isResult, jobOf, type Groups } from "./versions";

const VERSIONS_AT_FIRST = 100;
/** The notebook's cards come from at most this many of the newest versions. A turn's record includes its own. */
const MOST_VERSIONS = 10_000;
/** Events are batched, since a cell can write thousands of files. */
const GATHER_MS = 100;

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
    byCell: grouped(written.byCell, results, (one) => one.cell_id),
    byJob: grouped(written.byJob, versions, jobOf),
    newest,
  };
}

export const readPage = (session_id: string, cursor: string | null, limit = 1000) =>
  call("list_artifacts", { session_id, cursor, order: "newest", limit });

/** How far back the open session's versions have been read. */
const unread = () => ({ next: null as string | null, since: -Infinity, count: 0, reading: Promise.resolve() });
let progress = unread();

async function readOn(mine: typeof progress, limit?: number) {
  const page = await view.load(
    (session_id) => readPage(session_id, mine.next, limit),
    (written, { items }) => add(written, items.toReversed()),
  );
  if (!page) return;
  mine.next = page.next;
  mine.count += page.items.length;
  mine.since = page.next === null ? -Infinity : (page.items.at(-1)?.created_at ?? -Infinity);
}

/** Loads versions back to `time`, so that a long history costs nothing until its rows are rendered. */
export function useWrittenSince(time: number) {
  useEffect(() => {
    const mine = progress;
    const readBack = async () => {
      while (mine === progress && mine.since >= time && mine.count < MOST_VERSIONS) await readOn(mine);
    };
    mine.reading = mine.reading.then(readBack, readBack);
    attempt(mine.reading);
  }, [time]);
}

let gathered: Artifact[] = [];

function flush() {
  const versions = gathered;
  gathered = [];
  useWritten.setState((written) => add(written, versions), true);
}

export const artifacts: Feature = {
  open(sessionId) {
    gathered = [];
    view.show(sessionId);
    progress = unread();
    progress.reading = readOn(progress, VERSIONS_AT_FIRST);
    return progress.reading;
  },
  apply(event) {
    if (event.type !== "artifact_created" || event.session_id === null || !view.shows(event.session_id)) return;
    gathered.push(event);
    if (gathered.length === 1) setTimeout(flush, GATHER_MS);
  },
};
