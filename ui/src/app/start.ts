// Connects each feature to the backend's events and to the open session.
import { create } from "zustand";
import { subscribe } from "../api/backend";
import type { AppEvent } from "../api/bindings";
import { messageOf } from "../api/refusal";
import { artifacts } from "../artifacts/store";
import { clocks } from "../cells/clocks";
import { applyCellEvent, forgetFinishedRuns } from "../cells/store";
import { children } from "../children/store";
import { steering } from "../conversation/steering";
import { conversation } from "../conversation/store";
import { acceptDrops } from "../drops/store";
import { environments } from "../environments/store";
import { arrivals } from "../files/arrivals";
import { opened } from "../files/opened";
import { files, followWorkspace } from "../files/store";
import { interrupts } from "../kernel/interrupts";
import { kernels } from "../kernel/store";
import { stale } from "../notebook/stale";
import { notebook } from "../notebook/store";
import { projects } from "../projects/feature";
import { protection } from "../protection/store";
import { reach } from "../reach/store";
import { reproductions } from "../reproduce/store";
import { loadRequests, requests } from "../requests/store";
import { grants } from "../sandbox/store";
import { applySessionEvent, loadSessions, openLastSession, useSessions } from "../sessions/store";
import { loadSettings } from "../settings/store";
import { followTheme } from "../settings/theme";
import { sleep } from "../sleep/store";
import { isOfChild, type Feature } from "../state/feature";
import { attempt } from "../state/notices";
import { timeline } from "../timeline/store";

const WORKSPACE: Feature[] = [opened, files, arrivals, artifacts, protection, reproductions];
const FEATURES: Feature[] = [conversation, notebook, kernels, stale, requests, children, reach, projects, ...WORKSPACE];
const LISTENERS = [...FEATURES, clocks, environments, grants, interrupts, sleep, steering, timeline];
/** The others never hear of a child's turn, cells or kernels. */
const CHILD_LISTENERS = [children, requests, clocks, environments, timeline, ...WORKSPACE];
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
