// Shows the parts of the window that belong to the open session. Any feature can ask for one.
import { create } from "zustand";
import { useOpenSessionId } from "@/shared/state/shownSessions";
import { openDocument, type OpenOptions, type ToolName } from "./documents";

export type Tab = "notebook" | ToolName;

export function showTab(tab: Tab, options?: OpenOptions) {
  openDocument(tab === "notebook" ? { kind: tab, sessionId: useOpenSessionId.getState() } : { kind: tab }, options);
}

/** The reasons for which the conversation can be out of sight. While no tab is open, it shows regardless. */
interface ConversationPane {
  /** By the user. */
  isClosed: boolean;
  /** It is empty, and the user works on a notebook file or a script. */
  isTuckedAway: boolean;
  /** A tab is maximised. */
  isCovered: boolean;
}

const IN_SIGHT: ConversationPane = { isClosed: false, isTuckedAway: false, isCovered: false };

export const useConversationPane = create(() => IN_SIGHT);
export const showConversation = () => useConversationPane.setState(IN_SIGHT);
