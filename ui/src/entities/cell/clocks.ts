// When each running cell began, and whether it has been reported as long.
import { create } from "zustand";
import { without } from "@/shared/state/collections";
import type { SessionFollower } from "@/shared/state/follower";

export const useClocks = create<Record<string, { since: number; long: boolean }>>(() => ({}));

export const clocks: Pick<SessionFollower, "apply"> = {
  apply(event) {
    if (event.type === "notebook_cell_start") {
      useClocks.setState({ [event.cell_id]: { since: Date.now(), long: false } });
    } else if (event.type === "notebook_cell_long") {
      useClocks.setState({ [event.cell_id]: { since: Date.now() - event.elapsed_s * 1000, long: true } });
    } else if (event.type === "notebook_cell_finished") {
      useClocks.setState((all) => without(all, event.cell_id), true);
    }
  },
};
