// Whether the conversation is in sight, and opening and closing it.
import { flushSync } from "react-dom";
import { useDocuments } from "@/shared/navigation/documents";
import { showConversation, showTab, useConversationPane } from "@/shared/navigation/tabs";
import { focusTab } from "./dock/focusing";

const hasTabs = ({ tabs } = useDocuments.getState()) => Object.keys(tabs).length > 0;
const isHidden = (pane = useConversationPane.getState()) => pane.isClosed || pane.isTuckedAway || pane.isCovered;

export const useHasTabs = () => useDocuments(hasTabs);

export function useIsConversationShown(): boolean {
  const isAlone = !useHasTabs();
  return !useConversationPane(isHidden) || isAlone;
}

export function openConversation() {
  flushSync(showConversation);
  document.querySelector<HTMLElement>(".conversation .composer textarea")?.focus();
}

/** With no tab open, the notebook takes its place. */
export function closeConversation() {
  if (!hasTabs()) showTab("notebook", { focus: true });
  const { activeId } = useDocuments.getState();
  if (activeId !== null && document.activeElement?.closest(".conversation")) focusTab(activeId);
  useConversationPane.setState({ isClosed: true });
}

export const toggleConversation = () => (hasTabs() && isHidden() ? openConversation() : closeConversation());
