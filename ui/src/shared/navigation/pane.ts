// What a view can know of the tab that it is in.
import { createContext, useContext, useEffect, useEffectEvent } from "react";

export interface Pane {
  /** The tab's id. Null outside the dock. */
  id: string | null;
  /** False while it lies behind another tab. It stays mounted then. */
  isVisible: boolean;
  /** Whether commands go to it. */
  isActive: boolean;
  close: () => void;
}

export const PaneContext = createContext<Pane>({ id: null, isVisible: true, isActive: true, close: () => undefined });

export const usePane = () => useContext(PaneContext);

type Save = () => unknown;

const saveHandlers = new Map<string, Save>();

export const saveHandlerOf = (tabId: string): Save | undefined => saveHandlers.get(tabId);

/** Sets what the Save command does while this view's tab is the active one. */
export function usePaneSave(save: Save) {
  const { id } = usePane();
  const onSave = useEffectEvent(save);
  useEffect(() => {
    if (id === null) return;
    saveHandlers.set(id, () => onSave());
    return () => void saveHandlers.delete(id);
  }, [id]);
}
