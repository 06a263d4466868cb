// The commands that open, save and arrange tabs.
import { openFile } from "@/entities/file/openFile";
import { saveNotebookAs } from "@/entities/session/notebookFiles";
import { currentSession } from "@/entities/session/store";
import { toggleSessionList } from "@/shared/navigation/sidebar";
import { shell } from "@/shared/api/backend";
import { closeDocuments, useDocuments } from "@/shared/navigation/documents";
import { openHelp } from "@/shared/navigation/help";
import { showTab } from "@/shared/navigation/tabs";
import { toggleConversation } from "../conversationPane";
import * as actions from "../dock/actions";
import { showSidebar, toggleLayout, toggleSidebar, useLayout } from "../layout";
import { command, enabledIf, type Command } from "./command";
import { IS_MAC } from "./shortcuts";
import { strings } from "./strings";

/** A browser keeps these keys for its own tabs, so there they go with Alt. On a Mac, Option types signs. */
function tabKey(key: string): string[] {
  if (shell) return [`Mod+${key}`];
  return IS_MAC ? [] : [`Alt+${key}`];
}

export function saveGroup(): Command[] {
  const session = currentSession();
  const path = session?.notebook_path;
  const saveAs = () => session && saveNotebookAs(session.session_id);
  return [
    enabledIf(session !== undefined, command("save", strings.save, actions.saveActiveDocument, "Mod+S")),
    enabledIf(session !== undefined, command("save-as", strings.saveAs, saveAs, "Mod+Shift+S")),
    enabledIf(
      Boolean(path),
      command("open-as-text", strings.openAsText, () => path && openFile(path, { asText: true, focus: true })),
    ),
  ];
}

function toggleAlwaysNotebook() {
  toggleLayout("alwaysNotebook");
  if (useLayout.getState().alwaysNotebook) showTab("notebook");
}

function toggleSessions() {
  showSidebar();
  toggleSessionList();
}

export function paneGroups(): Command[][] {
  const names = Object.keys(strings.tabs) as (keyof typeof strings.tabs)[];
  const alwaysLabel = useLayout.getState().alwaysNotebook ? strings.notebookOnRequest : strings.alwaysNotebook;
  return [
    [
      ...names.map((name) => command(`show-${name}`, strings.tabs[name], () => showTab(name, { focus: true }))),
      command("show-help", strings.helpOnName, () => openHelp("name")),
      command("terminal", strings.terminal, actions.goToTerminal, "Mod+`"),
      command("new-terminal", strings.newTerminal, actions.openTerminal),
    ],
    [
      command("toggle-conversation", strings.toggleConversation, toggleConversation, "Mod+J"),
      command("toggle-sidebar", strings.toggleSidebar, toggleSidebar, "Mod+B"),
      command("toggle-sessions", strings.toggleSessions, toggleSessions),
      command("always-notebook", alwaysLabel, toggleAlwaysNotebook),
    ],
  ];
}

export const manualCommand = () => command("manual", strings.manual, () => openHelp("manual"));

export function tabGroups(): Command[][] {
  const { activeId } = useDocuments.getState();
  const onTab = (id: string, label: string, run: (tabId: string) => void, ...shortcuts: string[]) =>
    enabledIf(
      activeId !== null,
      command(id, label, () => activeId !== null && run(activeId), ...shortcuts),
    );
  return [
    [
      onTab("next-tab", strings.nextTab, (id) => actions.stepTab(id, 1), ...tabKey("PageDown")),
      onTab("previous-tab", strings.previousTab, (id) => actions.stepTab(id, -1), ...tabKey("PageUp")),
    ],
    [
      onTab("split-right", strings.splitRight, (id) => actions.splitTab(id, "right"), "Mod+\\"),
      onTab("split-down", strings.splitDown, (id) => actions.splitTab(id, "bottom")),
      onTab("move-to-next-split", strings.moveToNextSplit, actions.moveToNextSplit),
      onTab("join-splits", strings.joinSplits, actions.joinSplits),
    ],
    [
      onTab("maximise-tab", strings.maximise, actions.toggleMaximised, "Mod+Shift+X"),
      onTab("grow-split", strings.growSplit, (id) => actions.resizeSplit(id, 1)),
      onTab("shrink-split", strings.shrinkSplit, (id) => actions.resizeSplit(id, -1)),
    ],
    [
      onTab("close-tab", strings.closeTab, actions.closeAndFocusNext, ...tabKey("W")),
      onTab("close-other-tabs", strings.closeOtherTabs, actions.closeOthers),
      onTab("close-all-tabs", strings.closeAllTabs, () => closeDocuments(() => true)),
    ],
  ];
}
