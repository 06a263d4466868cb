// What a part of the window does to follow the open session.
import type { AppEvent } from "../api/bindings";

export interface Feature {
  /** Forgets the last session and reads this one. */
  open: (sessionId: string | null) => Promise<unknown>;
  /** Hears the events of every session. */
  apply: (event: AppEvent) => void;
}
