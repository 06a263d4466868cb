// Which events cause a notification.
import { expect, test } from "vitest";
import type { Job, Turn } from "@/shared/api/bindings";
import { event, turn } from "@/shared/state/samples";
import { notificationFor } from "./announce";
import { strings } from "./strings";

test("a turn is announced if it was long, the session's own, and not stopped by the user", () => {
  const ended = (part: Partial<Turn>) =>
    event({ type: "turn_finished", turn: turn({ status: "completed", finished_at: 60_000, ...part }) });
  expect(notificationFor(ended({}))).toEqual({ body: strings.turn.completed });
  expect(notificationFor(ended({ status: "failed" }))).toEqual({ body: strings.turn.failed });
  expect(notificationFor(ended({ finished_at: 2000 }))).toBeNull();
  expect(notificationFor(ended({ status: "cancelled" }))).toBeNull();
  expect(notificationFor({ ...ended({}), agent_id: "child" })).toBeNull();
});

test("a job is announced once, when it ends", () => {
  const changed = (state: Job["state"]) =>
    event({ type: "job_changed", job: { job_id: "j", name: "fit", state } as Job });
  const told = (["running", "failed", "failed"] as const).map((state) => notificationFor(changed(state)));
  expect(told).toEqual([null, { title: "fit", body: strings.job.failed }, null]);
});
