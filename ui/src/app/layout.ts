// The panes' widths, the zoom, and which pane has the focus.
import { shell } from "@/shared/api/backend";
import { without } from "@/shared/state/collections";
import { runInBackground } from "@/shared/state/notices";
import { persistedStore } from "@/shared/state/persisted";

const ZOOMS = [0.67, 0.8, 0.9, 1, 1.1, 1.25, 1.5, 1.75, 2];

export const useLayout = persistedStore<number | undefined>("layout");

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

/** Each pane's selector, with the selectors of the elements to focus in it, in order of preference. */
const PANES = {
  ".sidebar": ['.session-title[aria-current="true"]', "button"],
  ".conversation": [".composer textarea"],
  ".workbench": [".prompt .cm-content", '.tabs [aria-current="true"]'],
};
type Pane = keyof typeof PANES;

export function focusPane(pane: Pane) {
  const targets = PANES[pane].map((selector) => document.querySelector<HTMLElement>(`${pane} ${selector}`));
  targets.find((target) => target?.getClientRects().length)?.focus();
}

export function stepPane(by: 1 | -1) {
  const panes = Object.keys(PANES) as Pane[];
  const index = panes.findIndex((pane) => document.activeElement?.closest(pane));
  focusPane(panes.at((index + by) % panes.length) ?? ".conversation");
}
