// Which entries read variables that have changed since they ran.
import { create } from "zustand";
import { call } from "@/shared/api/backend";
import { everyItem } from "@/shared/api/pages";
import { unlessGone } from "@/shared/api/refusal";
import type { SessionFollower } from "@/shared/state/follower";
import { runInBackground } from "@/shared/state/notices";

const DELAY_MS = 300;
const CHANGES = new Set([
  "notebook_entry_changed",
  "notebook_entry_deleted",
  "notebook_cell_finished",
  "kernel_status",
]);

/** The changed variables of each entry, joined into a string so that an unchanged entry does not render again. */
const useStale = create<Record<string, string>>(() => ({}));

export const useChangedInputs = (entryId: string) => useStale((all) => all[entryId]);

let sessionId: string | null = null;
let timer: number | undefined;
let latestRequest = 0;

async function load() {
  const session_id = sessionId;
  const requestId = ++latestRequest;
  if (session_id === null) return;
  const found = await everyItem((page) => call("list_stale", { session_id, ...page })).catch(unlessGone);
  if (!found || requestId !== latestRequest) return;
  useStale.setState(Object.fromEntries(found.map(({ entry_id, names }) => [entry_id, names.join(", ")])), true);
}

/** Staleness depends on every cell, so neither opening a session nor running a cell waits for it. */
function loadSoon() {
  clearTimeout(timer);
  timer = window.setTimeout(() => runInBackground(load()), DELAY_MS);
}

export const stale: SessionFollower = {
  async open(id) {
    sessionId = id;
    latestRequest++;
    useStale.setState({}, true);
    loadSoon();
  },
  apply(event) {
    if (event.session_id === sessionId && CHANGES.has(event.type)) loadSoon();
  },
};
