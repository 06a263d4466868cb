// Words about plans.
import type { PlanStatus } from "@/shared/api/bindings";

export const strings = {
  plan: "Plan",
  active: "The plan under way",
  status: {
    proposed: "Waits for you",
    approved: "Approved",
    discarded: "Discarded",
    revised: "Revised",
  } satisfies Record<PlanStatus, string>,
  approve: "Approve and run",
  revise: "Revise",
  discard: "Discard",
  done: "Done",
  progress: (done: number, all: number) => `${done} of ${all} done`,
};
