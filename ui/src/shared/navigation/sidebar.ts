// Whether the sidebar's list of sessions is folded, which leaves its whole height to the files.
import { without } from "@/shared/state/collections";
import { persistedStore } from "@/shared/state/persisted";

const useSidebar = persistedStore<true>("sidebar");

export const useIsSessionListFolded = () => useSidebar((sidebar) => "sessionsFolded" in sidebar);

export const foldSessionList = () => useSidebar.setState({ sessionsFolded: true });
export const unfoldSessionList = () => useSidebar.setState((all) => without(all, "sessionsFolded"), true);
export const toggleSessionList = () =>
  "sessionsFolded" in useSidebar.getState() ? unfoldSessionList() : foldSessionList();
