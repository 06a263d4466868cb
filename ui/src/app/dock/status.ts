// The marks on tabs: unsaved edits, trouble with a file, and how much is running.
import { keyOf, useDrafts } from "@/entities/file/drafts";
import { useSaveState } from "@/entities/notebook/file";
import { useChildren } from "@/entities/session/children";
import { isLive, useJobs } from "@/features/jobs/store";
import type { NotebookFile } from "@/shared/api/bindings";
import type { FileDocument } from "@/shared/navigation/documents";

/** A number counts what is running. */
export type TabStatus = NotebookFile["state"] | number;

export const useFileStatus = ({ sessionId, path }: FileDocument): TabStatus =>
  useDrafts((drafts) => (keyOf({ sessionId, path }) in drafts ? "unsaved" : "saved"));

export const useNotebookStatus = ({ sessionId }: { sessionId: string | null }): TabStatus =>
  useSaveState(sessionId) ?? "saved";

export const useLiveAgents = () =>
  useChildren(({ all }) => all.filter((child) => child.turn.status === "running").length);

export const useLiveJobs = () => useJobs(({ all }) => all.filter(isLive).length);
