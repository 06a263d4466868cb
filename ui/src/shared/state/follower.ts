// The interface through which a store follows the open session and the backend's events.
import type { AppEvent } from "@/shared/api/bindings";

export interface SessionFollower {
  /** Drops the previous session's state and loads this session's. */
  open: (sessionId: string | null) => Promise<unknown>;
  /** Receives the events of every session. */
  apply: (event: AppEvent) => void;
}

/** A child agent has its own turns, cells and kernels, which must not be mistaken for the root agent's. */
export const isChildEvent = ({ agent_id, session_id }: AppEvent) => agent_id !== null && agent_id !== session_id;
