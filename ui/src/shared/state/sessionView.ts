// A store that mirrors part of the open session, from replies and events that race each other.
import { create } from "zustand";
import type { AppEvent } from "@/shared/api/bindings";

/** `reduce` must give the same result when it sees an event twice. */
export function sessionView<State extends object>(empty: State, reduce: (state: State, event: AppEvent) => State) {
  const store = create<State>(() => empty);
  let sessionId: string | null = null;
  /** For each call in flight, the events since it was sent. */
  const inFlight = new Set<AppEvent[]>();

  return {
    store,

    shows: (id: string) => id === sessionId,

    show(id: string | null) {
      sessionId = id;
      inFlight.clear();
      store.setState(empty, true);
    },

    apply(event: AppEvent) {
      if (event.session_id !== sessionId) return;
      if (event.type !== "notebook_cell_chunk" && event.type !== "text_chunk") {
        for (const events of inFlight) events.push(event);
      }
      store.setState((state) => reduce(state, event), true);
    },

    /** A reply may be older than events that overtook it, so those are played again on top of it. */
    async load<Reply>(request: (sessionId: string) => Promise<Reply>, merge: (state: State, reply: Reply) => State) {
      if (sessionId === null) return undefined;
      const events: AppEvent[] = [];
      inFlight.add(events);
      try {
        const reply = await request(sessionId);
        if (inFlight.has(events)) store.setState((state) => events.reduce(reduce, merge(state, reply)), true);
        return reply;
      } finally {
        inFlight.delete(events);
      }
    },
  };
}
