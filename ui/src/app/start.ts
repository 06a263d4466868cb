// Connects each feature to the backend's events and to the open session.
import { create } from "zustand";
import { subscribe } from "../api/backend";
import type { AppEvent } from "../api/bindings";
import { messageOf } from "../api/refusal";
import { applyCellEvent, forgetFinishedRuns } from "../cells/store";
import { acceptDrops } from "../drops/store";
import { followWorkspace } from "../files/store";
import { loadRequests } from "../requests/store";
import { applySessionEvent, loadSessions, openLastSession, useSessions } from "../sessions/store";
import { loadSettings } from "../settings/store";
import { followTheme } from "../settings/theme";
import { isOfChild } from "../state/feature";
import { attempt } from "../state/notices";
import { CHILD_LISTENERS, FEATURES, LISTENERS } from "./features";

const LOADED_BEFORE = "loaded-before";

export const useStart = create<{ ready: boolean; failure: string | null }>(() => ({ ready: false, failure: null }));

export function start() {
  followTheme();
  followWorkspace();
  useSessions.subscribe(({ openId }, before) => {
    if (openId === before.openId) return;
    forgetFinishedRuns();
    for (const feature of FEATURES) attempt(feature.open(openId));
  });
  connect().then(
    () => useStart.setState({ ready: true }),
    (error: unknown) => useStart.setState({ failure: messageOf(error) }),
  );
}

async function connect() {
  await subscribe(dispatch);
  await Promise.all([loadSettings(), loadSessions(), acceptDrops()]);
  openLastSession();
  // Only a page that was reloaded can have missed a question.
  if (sessionStorage.getItem(LOADED_BEFORE)) {
    for (const { session_id } of useSessions.getState().sessions) attempt(loadRequests(session_id));
  }
  sessionStorage.setItem(LOADED_BEFORE, "yes");
}

function dispatch(event: AppEvent) {
  if (event.type === "settings_changed") {
    // A session that has chosen no model follows the default one.
    attempt(Promise.all([loadSettings(), loadSessions()]));
  }
  const ofChild = isOfChild(event);
  if (!ofChild) applySessionEvent(event);
  applyCellEvent(event, useSessions.getState().openId);
  for (const feature of ofChild ? CHILD_LISTENERS : LISTENERS) feature.apply(event);
}
