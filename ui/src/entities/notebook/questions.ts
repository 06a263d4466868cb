// The requests for permission that a user's own cell or console line has raised. They are shown there while it is in sight.
import { useEffect } from "react";
import { create } from "zustand";
import { useRequests, type Request } from "@/entities/session/requests";
import { without } from "@/shared/state/collections";
import { useEntries } from "./store";

/** The session of each running entry or console line of the user's whose tab is in front in its split, by its id. */
const useRunningInSight = create<Record<string, string>>(() => ({}));

/** Offers a running entry or console line as the place for a session's cards. Returns its id if it is that place. */
export function usePlaceForCards(sessionId: string, id: string | undefined): string | undefined {
  useEffect(() => {
    if (id === undefined) return;
    useRunningInSight.setState({ [id]: sessionId });
    return () => useRunningInSight.setState((all) => without(all, id), true);
  }, [sessionId, id]);
  // Python and R can run at once, and a card is shown only once.
  const first = useRunningInSight((all) => Object.keys(all).find((key) => all[key] === sessionId));
  return first === id ? id : undefined;
}

/** Returns the entry at which this session's cards are shown, if there is one. */
export function useEntryForCards(sessionId: string, isVisible: boolean): string | undefined {
  const entryId = useEntries.useOf(
    sessionId,
    ({ entries }) => entries.find(({ activity, cell }) => activity === "running" && cell.origin !== "agent")?.entry_id,
  );
  return usePlaceForCards(sessionId, isVisible ? entryId : undefined);
}

export function isAskedAtCell(request: Request, running = useRunningInSight.getState()): boolean {
  const { session_id, agent_id } = request;
  const isFromTurn = ("turn_id" in request && Boolean(request.turn_id)) || (agent_id ?? session_id) !== session_id;
  return request.type === "await_permission" && !isFromTurn && Object.values(running).some((id) => id === session_id);
}

/** The ids of the requests that the conversation need not show. */
export function useRequestsAtCells(): string[] {
  const running = useRunningInSight();
  return useRequests().open.flatMap((request) => (isAskedAtCell(request, running) ? [request.request_id] : []));
}
