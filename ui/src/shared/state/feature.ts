// What a part of the window does to follow the open session.
import type { AppEvent } from "@/shared/api/bindings";

export interface Feature {
  /** Forgets the last session and reads this one. */
  open: (sessionId: string | null) => Promise<unknown>;
  /** Hears the events of every session. */
  apply: (event: AppEvent) => void;
}

/** A child has turns, cells and kernels of its own, which must not be taken for the session's. */
export const isOfChild = ({ agent_id, session_id }: AppEvent) => agent_id !== null && agent_id !== session_id;
