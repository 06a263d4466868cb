// Which of the open session's files are protected from cells.
import { call } from "@/shared/api/backend";
import type { Protection } from "@/shared/api/bindings";
import { unlessGone } from "@/shared/api/refusal";
import type { SessionFollower } from "@/shared/state/follower";
import { runInBackground } from "@/shared/state/notices";
import { sessionView } from "@/shared/state/sessionView";

const view = sessionView<{ state: Protection | null }>({ state: null }, (known) => known);
export const useProtection = () => view.store(({ state }) => state);

let latestRequest = 0;

/** If two calls overlap, only the reply to the later one is used. */
function load(request: (sessionId: string) => Promise<Protection>) {
  const requestId = ++latestRequest;
  return view.load(request, (known, state) => (requestId === latestRequest ? { state } : known));
}

const read = () => load((session_id) => call("get_protection", { session_id })).catch(unlessGone);
export const unprotect = (path: string) => load((session_id) => call("unprotect", { session_id, path }));

export const protection: SessionFollower = {
  open(sessionId) {
    view.show(sessionId);
    return read();
  },
  apply({ type, session_id }) {
    if (type === "protection_changed" && session_id !== null && view.shows(session_id)) runInBackground(read());
  },
};
