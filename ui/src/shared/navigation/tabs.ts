// Which tab the right pane shows. Any feature can switch it.
import { create } from "zustand";

export type Tab = "notebook" | "variables" | "timeline" | "agents" | "jobs" | "file";

export const useTab = create<Tab>(() => "notebook");
export const showTab = (tab: Tab) => useTab.setState(tab, true);
