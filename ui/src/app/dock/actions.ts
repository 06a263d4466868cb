// What the user does to tabs, by menu or by key.
import type { DockviewApi } from "dockview-react";
import { create } from "zustand";
import { saveWithEdits } from "@/entities/notebook/file";
import { currentSession, openSession, runInSession } from "@/entities/session/store";
import { findSession } from "@/entities/session/workspaces";
import {
  activeDocument,
  changeDocuments,
  closeTab,
  findTab,
  openDocument,
  revealTab,
  useDocuments,
} from "@/shared/navigation/documents";
import { saveHandlerOf } from "@/shared/navigation/pane";
import { focusTab } from "./focusing";

/** How much a split grows or shrinks in one step, in pixels. */
const RESIZE_STEP = 80;

/** Empty while no tab is open. */
export const useDockApi = create<{ api?: DockviewApi; storeArrangement?: () => void }>(() => ({}));

const dockApi = () => useDockApi.getState().api;
const panelOf = (id: string) => dockApi()?.getPanel(id);

/** The splits in reading order. */
function groupsInOrder() {
  const boxes = (dockApi()?.groups ?? []).map((group) => ({ group, box: group.element.getBoundingClientRect() }));
  return boxes.toSorted((a, b) => a.box.top - b.box.top || a.box.left - b.box.left).map(({ group }) => group);
}

export const visibleTabs = (): string[] =>
  groupsInOrder().flatMap((group) => (group.api.isVisible && group.activePanel ? [group.activePanel.id] : []));

/** Goes to a tab: shows it, gives it the focus, and for a notebook opens its session. */
export function selectTab(id: string) {
  const document = useDocuments.getState().tabs[id];
  if (document?.kind === "notebook" && findSession(document.sessionId)) openSession(document.sessionId);
  revealTab(id, { focus: true });
}

export function stepTab(from: string, by: 1 | -1) {
  const ids = groupsInOrder().flatMap((group) => group.panels.map((panel) => panel.id));
  const next = ids.at((ids.indexOf(from) + by) % ids.length);
  if (next !== undefined) selectTab(next);
}

export function closeAndFocusNext(id: string) {
  closeTab(id);
  const { activeId } = useDocuments.getState();
  if (activeId !== null) focusTab(activeId, { isQuiet: true });
  else requestAnimationFrame(() => document.querySelector<HTMLElement>(".composer textarea")?.focus());
}

/** Of its own split. */
export function closeOthers(id: string) {
  const others = panelOf(id)?.group.panels.filter((panel) => panel.id !== id) ?? [];
  changeDocuments((document, other) => (others.some((panel) => panel.id === other) ? null : document));
}

export const canSplit = (id: string) => (panelOf(id)?.group.panels.length ?? 0) > 1 || (dockApi()?.size ?? 0) > 1;

/** A tab that is alone in its split moves to that side of another split. */
export function splitTab(id: string, position: "right" | "bottom") {
  const panel = panelOf(id);
  const group =
    panel?.group.panels.length === 1 ? groupsInOrder().find((other) => other !== panel.group) : panel?.group;
  if (!panel || !group) return;
  panel.api.moveTo({ group, position });
  selectTab(id);
}

export function moveToNextSplit(id: string) {
  const panel = panelOf(id);
  const groups = groupsInOrder();
  if (!panel || groups.length < 2) return;
  panel.api.moveTo({ group: groups[(groups.indexOf(panel.group) + 1) % groups.length] });
  selectTab(id);
}

export function joinSplits(id: string) {
  const [first, ...rest] = groupsInOrder();
  for (const panel of rest.flatMap((group) => group.panels)) panel.api.moveTo({ group: first });
  selectTab(id);
}

export function resizeSplit(id: string, by: 1 | -1) {
  const split = panelOf(id)?.group.api;
  if (!split) return;
  split.setSize({ width: split.width + by * RESIZE_STEP });
  split.setSize({ height: split.height + by * RESIZE_STEP });
}

/** A maximised tab also takes the conversation's space. */
export function toggleMaximised(id: string) {
  const panel = panelOf(id);
  if (panel?.api.isMaximized()) panel.api.exitMaximized();
  else panel?.api.maximize();
  useDockApi.getState().storeArrangement?.();
}

export function openTerminal() {
  runInSession(async () => openDocument({ kind: "terminal" }, { focus: true }));
}

export function goToTerminal() {
  const { tabs } = useDocuments.getState();
  const id = visibleTabs().find((tab) => tabs[tab]?.kind === "terminal") ?? findTab(({ kind }) => kind === "terminal");
  if (id === undefined) openTerminal();
  else selectTab(id);
}

/** From a tab that has nothing to save, such as the console, it saves the open session's notebook file. */
export function saveActiveDocument() {
  const active = activeDocument();
  const session = currentSession();
  const isDocument = active?.kind === "file" || active?.kind === "notebook";
  if (!isDocument && !session?.notebook_path) return;
  const id = isDocument
    ? useDocuments.getState().activeId
    : findTab((tab) => tab.kind === "notebook" && tab.sessionId === session?.session_id);
  const save = saveHandlerOf(id ?? "");
  if (save || active?.kind === "file") return save?.();
  const sessionId = active?.kind === "notebook" ? active.sessionId : session?.session_id;
  return sessionId && saveWithEdits(sessionId);
}
