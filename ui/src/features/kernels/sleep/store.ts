// The saves and wakes under way in every session, and the checkpoints that were just restored.
import { create } from "zustand";
import { call } from "@/shared/api/backend";
import type { AppEvent, Language } from "@/shared/api/bindings";
import { without } from "@/shared/state/collections";
import type { SessionFollower } from "@/shared/state/follower";

export type SnapshotProgress = Extract<AppEvent, { type: "snapshot_progress" }> & { session_id: string };

export const kernelKey = (sessionId: string | null, language: Language) => `${sessionId} ${language}`;

export const useTransfers = create<Record<string, SnapshotProgress>>(() => ({}));

export interface Recovery {
  /** The entries that ran after the checkpoint. */
  entryIds: string[];
  /** Whether a cell crashed the kernel. That cell is not in `entryIds`. */
  hasFatal: boolean;
}

/** Kept until the entries are run again or the notice is dismissed. */
export const useRecovered = create<Record<string, Recovery>>(() => ({}));
export const forgetRecovered = (key: string) => useRecovered.setState((all) => without(all, key), true);

export async function recover(session_id: string, language: Language, snapshot_id: string) {
  const { entry_ids } = await call("recover_kernel", { session_id, language, snapshot_id });
  const [last] = (await call("list_attempts", { session_id, order: "newest", limit: 1 })).items;
  const hasFatal = last?.terminal_state === "worker_died";
  useRecovered.setState({ [kernelKey(session_id, language)]: { entryIds: entry_ids, hasFatal } });
}

export const sleep: Pick<SessionFollower, "apply"> = {
  apply(event) {
    const { session_id } = event;
    if (session_id === null) return;
    if (event.type === "snapshot_progress") {
      useTransfers.setState({ [kernelKey(session_id, event.language)]: { ...event, session_id } });
    } else if (event.type === "kernel_status") {
      // A status follows every transfer, however it ends.
      useTransfers.setState((all) => without(all, kernelKey(session_id, event.language)), true);
      if (event.error !== null) forgetRecovered(kernelKey(session_id, event.language));
    }
  },
};
