// Each workspace's tabs and their arrangement, as they are stored.
import type { SerializedDockview } from "dockview-react";
import { create } from "zustand";
import { ownerOfWorkspaceKey } from "@/entities/session/workspaces";
import { useDocuments, type PaneDocument } from "@/shared/navigation/documents";
import { useConversationPane } from "@/shared/navigation/tabs";
import { without } from "@/shared/state/collections";
import { persistedStore } from "@/shared/state/persisted";
import { isKind, kindOf } from "./kinds";

/** The splits, and which tabs each holds. */
export type Arrangement = Pick<SerializedDockview, "grid" | "activeGroup">;

interface StoredLayout {
  tabs: Record<string, PaneDocument>;
  arrangement?: Arrangement;
  isConversationClosed: boolean;
}

const useStoredLayouts = persistedStore<StoredLayout>("tabs", ownerOfWorkspaceKey);

interface ShownLayout {
  /** The workspace's key. Null until the first is loaded. */
  key: string | null;
  /** Grows when the tabs are replaced by those of another workspace. */
  generation: number;
  /** Unchecked: the dock falls back on the usual places if it is damaged. */
  arrangement?: Arrangement;
}

export const useShownLayout = create<ShownLayout>(() => ({ key: null, generation: 0 }));

let isLoading = false;

function restoreTabs(stored: unknown): Record<string, PaneDocument> {
  const entries = Object.entries((stored ?? {}) as Record<string, PaneDocument | null>);
  const restored = entries.flatMap(([id, document]) => {
    if (!document || !isKind(document.kind)) return [];
    const { restore = (same: PaneDocument) => same } = kindOf(document);
    const checked = restore(document);
    return checked ? [[id, checked] as const] : [];
  });
  return Object.fromEntries(restored);
}

export const hasStoredLayout = (key: string) => key in useStoredLayouts.getState();

export function loadLayout(key: string) {
  const stored = useStoredLayouts.getState()[key];
  isLoading = true;
  useShownLayout.setState(({ generation }) => ({ key, generation: generation + 1, arrangement: stored?.arrangement }));
  useDocuments.setState({ tabs: restoreTabs(stored?.tabs), activeId: null, toReveal: [] });
  useConversationPane.setState({ isClosed: stored?.isConversationClosed === true, isCovered: false });
  isLoading = false;
}

/** Gives the tabs that are on screen to another workspace, without disturbing them. */
export function moveLayout(to: string) {
  const from = useShownLayout.getState().key;
  if (from !== null) useStoredLayouts.setState((all) => without(all, from), true);
  useShownLayout.setState({ key: to });
}

function storeLayout() {
  const { key, arrangement } = useShownLayout.getState();
  if (isLoading || key === null) return;
  const { tabs } = useDocuments.getState();
  const layout = { tabs, arrangement, isConversationClosed: useConversationPane.getState().isClosed };
  if (Object.keys(tabs).length === 0) useStoredLayouts.setState((all) => without(all, key), true);
  else if (JSON.stringify(layout) !== JSON.stringify(useStoredLayouts.getState()[key])) {
    useStoredLayouts.setState({ [key]: layout });
  }
}

export function keepLayoutsStored() {
  useShownLayout.subscribe(storeLayout);
  useConversationPane.subscribe(storeLayout);
  useDocuments.subscribe(({ tabs }, before) => {
    if (isLoading || tabs === before.tabs) return;
    for (const [id, document] of Object.entries(before.tabs)) if (!(id in tabs)) kindOf(document).onClose?.(document);
    if (Object.keys(tabs).length === 0) {
      useShownLayout.setState({ arrangement: undefined });
      useConversationPane.setState({ isClosed: false, isCovered: false });
    }
    storeLayout();
  });
}
