// Which entries read variables or modules that have changed since they ran.
import { useWorkspace } from "@/entities/file/store";
import { call } from "@/shared/api/backend";
import { everyItem } from "@/shared/api/pages";
import { unlessGone } from "@/shared/api/refusal";
import type { SessionFollower } from "@/shared/state/follower";
import { runInBackground } from "@/shared/state/notices";
import { sessionMirror } from "@/shared/state/sessionMirror";
import { isShown } from "@/shared/state/shownSessions";

const DELAY_MS = 300;
/** Longer than the delay, so that a folder which keeps changing does not put off the request for ever. */
const FILES_INTERVAL_MS = 800;
const CHANGES = new Set([
  "notebook_entry_changed",
  "notebook_entry_deleted",
  "notebook_cell_finished",
  "kernel_status",
]);

/** The changed variables of each entry, joined into a string so that an unchanged entry does not render again. */
const mirror = sessionMirror<Record<string, string>>({}, (known) => known, loadSoon);

export const useChangedInputs = (entryId: string) => mirror.use((all) => all[entryId]);
export const useStaleCount = () => mirror.use((all) => Object.keys(all).length);

/** Each session's latest request. An earlier one's reply is dropped. */
const timers = new Map<string, number>();

async function load(session_id: string) {
  const timer = timers.get(session_id);
  if (!isShown(session_id)) return;
  const found = await everyItem((page) => call("list_stale", { session_id, ...page })).catch(unlessGone);
  if (!found || timer !== timers.get(session_id)) return;
  mirror.update(session_id, () => Object.fromEntries(found.map(({ entry_id, names }) => [entry_id, names.join(", ")])));
}

/** Staleness depends on every cell, so neither opening a session nor running a cell waits for it. */
function loadSoon(sessionId: string): void {
  clearTimeout(timers.get(sessionId));
  timers.set(
    sessionId,
    window.setTimeout(() => runInBackground(load(sessionId)), DELAY_MS),
  );
}

/** A cell is also stale once a module that it uses has changed on disk. */
export function followStaleModules() {
  let timer: number | undefined;
  // The listing is read again after every change to a file, and when the window gets the focus.
  useWorkspace.subscribe(() => {
    timer ??= window.setTimeout(() => {
      timer = undefined;
      for (const sessionId of timers.keys()) if (isShown(sessionId)) loadSoon(sessionId);
    }, FILES_INTERVAL_MS);
  });
}

export const stale: SessionFollower = {
  open: mirror.follower.open,
  apply(event) {
    if (isShown(event.session_id) && CHANGES.has(event.type)) loadSoon(event.session_id);
  },
};
