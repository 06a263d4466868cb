// A store that mirrors part of every session on screen, from replies and events that race each other.
import type { AppEvent } from "@/shared/api/bindings";
import { unlessGone } from "@/shared/api/refusal";
import type { SessionFollower } from "./follower";
import { runInBackground } from "./notices";
import { sessionStore } from "./sessionStore";
import { isShown, showOpenSession, watchShownSessions } from "./shownSessions";

/**
 * `reduce` must give the same result when it sees an event twice. `start` loads a session when it comes on screen.
 * Its state is dropped when it leaves the screen.
 */
export function sessionMirror<State>(
  empty: State,
  reduce: (state: State, event: AppEvent) => State,
  start: (sessionId: string) => unknown,
) {
  const use = sessionStore(empty);
  /** For each call in flight, its session and the events since it was sent. */
  const inFlight = new Set<{ sessionId: string; events: AppEvent[] }>();
  const starts = new Map<string, Promise<unknown>>();

  watchShownSessions({
    onShow(sessionId) {
      // This waits a moment, since a module that is loaded late gets here before it has its own mirror.
      const started = Promise.resolve(sessionId).then(start).catch(unlessGone);
      starts.set(sessionId, started);
      runInBackground(started);
    },
    onHide(sessionId) {
      for (const request of inFlight) if (request.sessionId === sessionId) inFlight.delete(request);
      starts.delete(sessionId);
      use.reset(sessionId);
    },
  });

  function update(sessionId: string | null, change: (state: State) => State) {
    if (isShown(sessionId)) use.update(sessionId, change);
  }

  /** A reply may be older than events that overtook it, so those are played again on top of it. */
  async function load<Reply>(sessionId: string, reply: Promise<Reply>, merge: (state: State, reply: Reply) => State) {
    const request = { sessionId, events: [] as AppEvent[] };
    if (isShown(sessionId)) inFlight.add(request);
    try {
      const value = await reply;
      if (inFlight.has(request)) update(sessionId, (state) => request.events.reduce(reduce, merge(state, value)));
      return value;
    } finally {
      inFlight.delete(request);
    }
  }

  /** Settles once `start` has. It is the same promise for as long as the session stays on screen. */
  const started = (sessionId: string | null) => starts.get(sessionId ?? "");

  const follower: SessionFollower = {
    async open(sessionId) {
      showOpenSession(sessionId);
      // A failure has been reported already.
      await started(sessionId)?.catch(() => undefined);
    },
    apply(event) {
      if (event.type !== "notebook_cell_chunk" && event.type !== "text_chunk") {
        for (const request of inFlight) if (request.sessionId === event.session_id) request.events.push(event);
      }
      update(event.session_id, (state) => reduce(state, event));
    },
  };

  return { use, update, load, started, follower };
}
