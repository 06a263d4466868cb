// Which of the open session's files are protected from cells.
import { call } from "@/shared/api/backend";
import type { Protection } from "@/shared/api/bindings";
import { unlessGone } from "@/shared/api/refusal";
import type { Feature } from "@/shared/state/feature";
import { attempt } from "@/shared/state/notices";
import { sessionView } from "@/shared/state/sessionView";

const view = sessionView<{ state: Protection | null }>({ state: null }, (known) => known);
export const useProtection = () => view.store(({ state }) => state);

let asked = 0;

/** If two calls overlap, only the reply to the later one is used. */
function load(request: (sessionId: string) => Promise<Protection>) {
  const mine = ++asked;
  return view.load(request, (known, state) => (mine === asked ? { state } : known));
}

const read = () => load((session_id) => call("get_protection", { session_id })).catch(unlessGone);
export const unprotect = (path: string) => load((session_id) => call("unprotect", { session_id, path }));

export const protection: Feature = {
  open(sessionId) {
    view.show(sessionId);
    return read();
  },
  apply({ type, session_id }) {
    if (type === "protection_changed" && session_id !== null && view.shows(session_id)) attempt(read());
  },
};
