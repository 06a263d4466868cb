// What the user has chosen for the whole window: the panes' widths, the zoom, and what is shown.
import { shell } from "@/shared/api/backend";
import { without } from "@/shared/state/collections";
import { runInBackground } from "@/shared/state/notices";
import { persistedStore } from "@/shared/state/persisted";

const ZOOMS = [0.67, 0.8, 0.9, 1, 1.1, 1.25, 1.5, 1.75, 2];

/** The switches `sidebarCollapsed` and `alwaysNotebook` are 1 while they are on. */
export const useLayout = persistedStore<number | undefined>("layout");

export const toggleLayout = (name: "sidebarCollapsed" | "alwaysNotebook") =>
  useLayout.setState((all) => (all[name] ? without(all, name) : { ...all, [name]: 1 }), true);

export const toggleSidebar = () => toggleLayout("sidebarCollapsed");

export const showSidebar = () => useLayout.setState((all) => without(all, "sidebarCollapsed"), true);

export const resetLayout = (...parts: ("sidebar" | "split" | "zoom")[]) =>
  useLayout.setState((all) => parts.reduce((rest, part) => without(rest, part), all), true);

export function stepZoom(by: 1 | -1) {
  const zoom = ZOOMS[ZOOMS.indexOf(useLayout.getState().zoom ?? 1) + by];
  if (zoom !== undefined) useLayout.setState({ zoom });
}

/** A browser has its own zoom. */
export function followZoom() {
  if (!shell) return;
  const { zoomTo } = shell;
  useLayout.subscribe(({ zoom }, before) => zoom !== before.zoom && runInBackground(zoomTo(zoom ?? 1)));
}
