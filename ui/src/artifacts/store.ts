// What the open session's turns and cells have written.
import { call } from "../api/backend";
import type { Artifact } from "../api/bindings";
import { useChildren } from "../children/store";
import type { Feature } from "../state/feature";
import { sessionView } from "../state/sessionView";
import { grouped, isResult, jobOf, type Groups } from "./versions";

/** The notebook's cards come from this many pages of the newest versions. A turn brings its own. */
const MOST_PAGES = 10;
/** A cell can write thousands of files, each with its event. */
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

async function readNewest(session_id: string): Promise<Artifact[]> {
  const versions: Artifact[] = [];
  let cursor: string | null = null;
  for (let pages = 0; pages < MOST_PAGES && view.shows(session_id); pages++) {
    const page = await readPage(session_id, cursor);
    versions.push(...page.items);
    cursor = page.next;
    if (cursor === null) break;
  }
  return versions.reverse();
}

export const readPage = (session_id: string, cursor: string | null) =>
  call("list_artifacts", { session_id, cursor, order: "newest", limit: 1000 });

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
    return view.load(readNewest, add);
  },
  apply(event) {
    if (event.type !== "artifact_created" || event.session_id === null || !view.shows(event.session_id)) return;
    if (gathered.push(event) === 1) setTimeout(flush, GATHER_MS);
  },
};
