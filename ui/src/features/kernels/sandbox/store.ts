// Tells the list of grants when to read them again.
import { create } from "zustand";
import type { SessionFollower } from "@/shared/state/follower";

export const useGrantChanges = create<number>(() => 0);

export const grants: Pick<SessionFollower, "apply"> = {
  apply(event) {
    if (event.type === "grants_changed") useGrantChanges.setState((count) => count + 1, true);
  },
};
