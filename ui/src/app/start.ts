// Connects each feature to the backend's events and to the open session.
import { create } from "zustand";
import { applyCellEvent, forgetFinishedRuns, yieldOutputToKeys } from "@/entities/cell/store";
import { followWorkspace } from "@/entities/file/store";
import { loadRequests } from "@/entities/session/requests";
import { applySessionEvent, loadSessions, openLastSession, useSessions, visitSession } from "@/entities/session/store";
import { loadSettings } from "@/entities/settings/store";
import { followTheme } from "@/entities/settings/theme";
import { acceptDrops, acceptOpenedFiles } from "@/features/exchange/drops/store";
import { announce } from "@/features/sessions/notifications/news";
import { saveBeforeLeaving, shell, subscribe, watchNoticeClicks } from "@/shared/api/backend";
import type { AppEvent } from "@/shared/api/bindings";
import { prepareBrowser } from "@/shared/api/browser/platform";
import { messageOf } from "@/shared/api/refusal";
import { loadFonts } from "@/shared/design/fonts";
import { leaveKeysToInputMethod } from "@/shared/design/keys";
import { useCodeMirror } from "@/shared/editor/Editor";
import { isOfChild } from "@/shared/state/feature";
import { flushKept, loadKept } from "@/shared/state/kept";
import { attempt } from "@/shared/state/notices";
import { connectCommands } from "./commands/connect";
import { CHILD_LISTENERS, FEATURES, LISTENERS } from "./features";
import { followZoom } from "./layout";
import { followLocale } from "./locale/follow";

const LOADED_BEFORE = "loaded-before";
/** The first render waits for the first screen's data, but no longer than this: a keychain or a drive can hang. */
const PATIENCE_MS = 400;

let opening: Promise<unknown>[] = [];

export const useStart = create<{ ready: boolean; failure: string | null }>(() => ({ ready: false, failure: null }));

export function start() {
  if (!shell) prepareBrowser();
  leaveKeysToInputMethod();
  yieldOutputToKeys();
  followLocale();
  followTheme();
  followZoom();
  followWorkspace();
  attempt(saveBeforeLeaving(flushKept));
  useSessions.subscribe(({ openId }, before) => {
    if (openId === before.openId) return;
    forgetFinishedRuns();
    opening = FEATURES.map((feature) => feature.open(openId));
    for (const one of opening) attempt(one);
  });
  void connect()
    .catch((error: unknown) => useStart.setState({ failure: messageOf(error) }))
    // Set up the menus even after a failure: on macOS, the error can only be copied through the Edit menu.
    .then(connectCommands);
}

async function connect() {
  const events = subscribe(dispatch);
  const settings = loadSettings();
  const session = Promise.all([events, loadSessions(), loadKept()]).then(openLastSession);
  const parts = [settings, loadFonts(), useCodeMirror.load()];
  const enough = new Promise((done) => setTimeout(done, PATIENCE_MS));
  await Promise.all([session, acceptDrops()]);
  await Promise.race([Promise.allSettled([...parts, ...opening]), enough]);
  useStart.setState({ ready: true });
  attempt(Promise.all([settings, acceptOpenedFiles(), watchNoticeClicks((id) => attempt(visitSession(id)))]));
  // A browser's page, or a reloaded one, can have missed a permission or input request.
  if (!shell || sessionStorage.getItem(LOADED_BEFORE)) {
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
  announce(event);
}
