// Moves the focus between the sidebar, the conversation and the splits of the dock.
import { flushSync } from "react-dom";
import { showTab } from "@/shared/navigation/tabs";
import { openConversation } from "./conversationPane";
import { selectTab, visibleTabs } from "./dock/actions";
import { tabWithFocus } from "./dock/focusing";
import { showSidebar } from "./layout";

/** In order of preference. */
const SIDEBAR_TARGETS = [
  '.session-title[aria-current="true"]',
  '.file-row[data-shown="true"] .file',
  ".file",
  "button",
];

function focusSidebar() {
  const targets = SIDEBAR_TARGETS.map((selector) => document.querySelector<HTMLElement>(`.sidebar ${selector}`));
  targets.find((target) => target?.getClientRects().length)?.focus();
}

/** Brings the pane into sight first. */
export function focusPane(pane: "sidebar" | "conversation" | "notebook") {
  if (pane === "conversation") return openConversation();
  if (pane === "notebook") return showTab("notebook", { focus: true });
  flushSync(showSidebar);
  focusSidebar();
}

/** Goes only to what is in sight. */
export function stepPane(by: 1 | -1) {
  const isIn = (selector: string) => Boolean(document.activeElement?.closest(selector));
  const isConversationShown = Boolean(document.querySelector(".conversation")?.getClientRects().length);
  const stops = [
    { hasFocus: isIn(".sidebar"), focus: focusSidebar },
    ...(isConversationShown ? [{ hasFocus: isIn(".conversation"), focus: openConversation }] : []),
    ...visibleTabs().map((id) => ({ hasFocus: id === tabWithFocus(), focus: () => selectTab(id) })),
  ];
  const index = stops.findIndex((stop) => stop.hasFocus);
  stops.at(index < 0 && by < 0 ? -1 : (index + by) % stops.length)?.focus();
}
