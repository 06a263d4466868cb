// The requests for permission that a user's own cell has raised. They are shown at that cell while it is in sight.
import { useEffect } from "react";
import { create } from "zustand";
import { useRequests, type Request } from "@/entities/session/requests";
import { without } from "@/shared/state/collections";
import { useEntries } from "./store";

/** By session, the user's running entry, for each notebook that is in front in its split. */
const useRunningInSight = create<Record<string, string>>(() => ({}));

/** Returns the entry at which this session's cards are shown, if there is one. */
export function useEntryForCards(sessionId: string, isVisible: boolean): string | undefined {
  const entryId = useEntries.useOf(
    sessionId,
    ({ entries }) => entries.find(({ activity, cell }) => activity === "running" && cell.origin !== "agent")?.entry_id,
  );
  useEffect(() => {
    if (entryId === undefined || !isVisible) return;
    useRunningInSight.setState({ [sessionId]: entryId });
    return () => useRunningInSight.setState((all) => without(all, sessionId), true);
  }, [sessionId, entryId, isVisible]);
  return isVisible ? entryId : undefined;
}

export function isAskedAtCell(request: Request, running = useRunningInSight.getState()): boolean {
  const { session_id, agent_id } = request;
  const isFromTurn = ("turn_id" in request && Boolean(request.turn_id)) || (agent_id ?? session_id) !== session_id;
  return request.type === "await_permission" && !isFromTurn && session_id !== null && session_id in running;
}

/** The ids of the requests that the conversation need not show. */
export function useRequestsAtCells(): string[] {
  const running = useRunningInSight();
  return useRequests().open.flatMap((request) => (isAskedAtCell(request, running) ? [request.request_id] : []));
}
