// Files that are being copied into a workspace, and those that were just added.
import { create } from "zustand";
import { ensureSession, useOpenId, useSessions } from "@/entities/session/store";
import { call } from "@/shared/api/backend";
import type { AddedFiles } from "@/shared/api/bindings";
import type { Feature } from "@/shared/state/feature";
import { refreshSoon } from "./store";

interface Arrivals {
  /** The files added since the last question was sent. */
  added: string[];
  /** One for each file that was linked and not copied. */
  notes: string[];
  /** How many `add_files` calls are in progress. */
  copies: number;
  progress: { path: string; done_bytes: number; total_bytes: number } | null;
}

const NONE: Arrivals = { added: [], notes: [], copies: 0, progress: null };

/** By session, since a copy goes on when another is opened. */
const useAll = create<Record<string, Arrivals>>(() => ({}));

const change = (id: string, update: (arrivals: Arrivals) => Partial<Arrivals>) =>
  useAll.setState(({ [id]: before = NONE }) => ({ [id]: { ...before, ...update(before) } }));

export function useArrivals(): Arrivals {
  const openId = useOpenId();
  return useAll((all) => all[openId ?? ""] ?? NONE);
}

export const forgetAdded = () => change(useSessions.getState().openId ?? "", () => ({ added: [], notes: [] }));

export function noteAdded(id: string, reply: AddedFiles) {
  change(id, ({ added, notes }) => ({ added: [...added, ...reply.files], notes: [...notes, ...(reply.notes ?? [])] }));
  refreshSoon();
}

export async function addFiles(paths: string[]) {
  const session_id = await ensureSession();
  change(session_id, ({ copies }) => ({ copies: copies + 1 }));
  try {
    noteAdded(session_id, await call("add_files", { session_id, paths }));
  } finally {
    change(session_id, ({ copies }) => ({ copies: copies - 1, progress: null }));
    refreshSoon();
  }
}

export const cancelCopies = (session_id: string) => call("cancel_add_files", { session_id });

export const arrivals: Feature = {
  open: async () => undefined,
  apply(event) {
    if (event.type !== "files_progress" || event.session_id === null) return;
    change(event.session_id, ({ copies }) => ({ progress: copies > 0 ? event : null }));
  },
};
