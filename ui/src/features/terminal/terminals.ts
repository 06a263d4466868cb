// The terminals that are open. They outlive their panes, which are unmounted while another folder is open.
import type { AppEvent } from "@/shared/api/bindings";
import type { TerminalView } from "./view";

/** By the id in the tab's document. */
export const openTerminals = new Map<string, TerminalView>();

export function closeTerminal(id: string) {
  openTerminals.get(id)?.dispose();
  openTerminals.delete(id);
}

/** A workspace that Assay made is deleted with its session, and so are its tabs. */
export const terminals = {
  apply({ type, session_id }: AppEvent) {
    if (type !== "session_deleted") return;
    for (const [id, view] of openTerminals) if (view.workspaceKey === session_id) closeTerminal(id);
  },
};
