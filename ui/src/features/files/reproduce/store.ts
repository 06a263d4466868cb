// The open session's reproduction results, and the replays in progress in any session.
import { create } from "zustand";
import { nameOf } from "@/entities/file/paths";
import { trackExport } from "@/features/exchange/exporting";
import { call, pickDestination } from "@/shared/api/backend";
import type { AppEvent, Artifact, Reproduction } from "@/shared/api/bindings";
import { everyItem } from "@/shared/api/pages";
import { without } from "@/shared/state/collections";
import type { SessionFollower } from "@/shared/state/follower";
import { sessionView } from "@/shared/state/sessionView";
import { strings } from "./strings";

type Version = Pick<Artifact, "path" | "version">;
type Reproductions = Record<string, Reproduction>;

export interface Replay extends Version {
  progress?: Extract<AppEvent, { type: "reproduce_progress" }>;
  isCancelled?: boolean;
}

const keyOf = ({ path, version }: Version) => `${version} ${path}`;
const add = (known: Reproductions, more: Reproduction[]) => ({
  ...known,
  ...Object.fromEntries(more.map((reproduction) => [keyOf(reproduction), reproduction])),
});
const view = sessionView<Reproductions>({}, (known, event) =>
  event.type === "reproduced" ? add(known, [event]) : known,
);
const useReproductions = view.store;

export const useReproduction = (of: Version) => useReproductions((known) => known[keyOf(of)]);

/** By session. A session runs one replay at a time. */
export const useReplays = create<Record<string, Replay>>(() => ({}));

function updateReplay(sessionId: string, change: Partial<Replay>) {
  const replay = useReplays.getState()[sessionId];
  if (replay) useReplays.setState({ [sessionId]: { ...replay, ...change } });
}

export const isReplayOf = (replay: Replay | undefined, { path, version }: Version) =>
  replay?.path === path && replay.version === version;

export const TONES = { identical: "success", close: "success", differs: "warning", failed: "error" } as const;

export const reproduce = (session_id: string, { path, version }: Version) =>
  withProgress(session_id, { path, version }, () => call("reproduce", { session_id, path, version }));

/** Runs a version's script, and gives what an export of it will hold. */
export const checkScript = (session_id: string, { path, version }: Version) =>
  withProgress(session_id, { path, version }, () => call("check_slice", { session_id, path, version }));

/** Shows the progress of `work`. It gives nothing if the session is replaying already, or if it is cancelled. */
async function withProgress<Result>(session_id: string, { path, version }: Version, work: () => Promise<Result>) {
  if (session_id in useReplays.getState()) return undefined;
  useReplays.setState({ [session_id]: { path, version } });
  try {
    return await work();
  } catch (error) {
    if (!useReplays.getState()[session_id]?.isCancelled) throw error;
    return undefined;
  } finally {
    useReplays.setState((all) => without(all, session_id), true);
  }
}

export function cancelReplay(session_id: string) {
  updateReplay(session_id, { isCancelled: true });
  return call("cancel_reproduce", { session_id });
}

export async function exportSlice(session_id: string, { path, version }: Version) {
  const to = await pickDestination(strings.exportTitle, strings.folder(nameOf(path).replace(/(?<=.)\.[^.]*$/, "")));
  if (to !== null) await trackExport(session_id, to, call("export_slice", { session_id, path, version, to }));
}

export const reproductions: SessionFollower = {
  open(sessionId) {
    view.show(sessionId);
    return view.load((session_id) => everyItem((page) => call("list_reproductions", { session_id, ...page })), add);
  },
  apply(event) {
    view.apply(event);
    if (event.type === "reproduce_progress") updateReplay(event.session_id ?? "", { progress: event });
  },
};
