// Tells the list of grants when to read them again.
import { create } from "zustand";
import type { Feature } from "@/shared/state/feature";

export const useGrantChanges = create<number>(() => 0);

export const grants: Pick<Feature, "apply"> = {
  apply(event) {
    if (event.type === "grants_changed") useGrantChanges.setState((count) => count + 1, true);
  },
};
