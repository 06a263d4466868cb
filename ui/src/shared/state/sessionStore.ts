// A store with a state for each session. Its hook reads the state of the session that the component is drawn for.
import { create } from "zustand";
import { without } from "./collections";
import { useOpenSessionId, useSessionId } from "./shownSessions";

export function sessionStore<State>(empty: State) {
  const useStates = create<Record<string, State>>(() => ({}));
  // The window has a notebook before it has a session, so null has a state too.
  const stateIn = (states: Record<string, State>, sessionId: string | null) => states[sessionId ?? ""] ?? empty;
  const of = (sessionId: string | null) => stateIn(useStates.getState(), sessionId);

  function useStateOf<Part>(sessionId: string | null, select: (state: State) => Part): Part {
    return useStates((states) => select(stateIn(states, sessionId)));
  }

  function useSessionState(): State;
  function useSessionState<Part>(select: (state: State) => Part): Part;
  function useSessionState(select: (state: State) => unknown = (state) => state) {
    return useStateOf(useSessionId(), select);
  }

  return Object.assign(useSessionState, {
    of,
    useOf: useStateOf,
    /** The open session's state. */
    getState: () => of(useOpenSessionId.getState()),
    /** The listener is called whenever `getState` may give something else. */
    subscribe(listener: () => void) {
      const subscriptions = [useStates.subscribe(listener), useOpenSessionId.subscribe(listener)];
      return () => subscriptions.forEach((unsubscribe) => unsubscribe());
    },
    update(sessionId: string | null, change: (state: State) => State) {
      const state = change(of(sessionId));
      if (state !== of(sessionId)) useStates.setState({ [sessionId ?? ""]: state });
    },
    reset: (sessionId: string | null) => useStates.setState((states) => without(states, sessionId ?? ""), true),
  });
}
