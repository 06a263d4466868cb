// Gives the focus to a tab's pane, which may still be on its way.
import { useDocuments } from "@/shared/navigation/documents";
import { kindOf } from "./kinds";

/** How long a pane may take to load what should have the focus. */
const PATIENCE_MS = 10_000;

/** By pane, what had the focus in it last. */
const lastFocused = new WeakMap<Element, HTMLElement>();

const paneOf = (id: string) => document.querySelector<HTMLElement>(`.panel[data-tab="${CSS.escape(id)}"]`);

export function rememberFocus(pane: Element, target: EventTarget) {
  if (target instanceof HTMLElement && target !== pane && pane.contains(target)) lastFocused.set(pane, target);
}

/** The tab whose pane or header has the focus. */
export function tabWithFocus(): string | undefined {
  const { tab, tabPanelId } = document.activeElement?.closest<HTMLElement>(".panel, .dv-tab")?.dataset ?? {};
  return tab ?? tabPanelId;
}

let stopWaiting: (() => void) | undefined;

/**
 * The pane itself holds the focus until its editor is there, unless the user goes elsewhere first.
 * `isQuiet` leaves a notebook's cells alone, since the focus in them would open its session.
 */
export function focusTab(id: string, { isQuiet = false } = {}) {
  stopWaiting?.();
  const deadline = performance.now() + PATIENCE_MS;
  let frame = 0;
  let hasArrived = false;
  const stop = () => {
    cancelAnimationFrame(frame);
    removeEventListener("pointerdown", stop, true);
  };

  /** Returns whether there is nothing more to wait for. */
  function tryToFocus(): boolean {
    const { tabs, activeId } = useDocuments.getState();
    const shown = tabs[id];
    if (!shown || (hasArrived && activeId !== id)) return true;
    const pane = paneOf(id);
    if (!pane) return false;
    if (hasArrived && document.activeElement !== pane) return true;
    const selector = isQuiet && shown.kind === "notebook" ? undefined : kindOf(shown).focus;
    const last = lastFocused.get(pane);
    const target = selector && (last?.isConnected ? last : pane.querySelector<HTMLElement>(selector));
    (target || pane).focus({ preventScroll: true });
    hasArrived = pane.contains(document.activeElement);
    return hasArrived && (selector === undefined || Boolean(target));
  }

  function attempt() {
    if (tryToFocus() || performance.now() > deadline) stop();
    else frame = requestAnimationFrame(attempt);
  }

  stopWaiting = stop;
  addEventListener("pointerdown", stop, true);
  attempt();
}
