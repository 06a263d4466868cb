// The UI's one way to the backend and the system, in the desktop app and in a browser alike.
import { isTauri } from "@tauri-apps/api/core";
import { browser } from "./browser/platform";
import { desktop, desktopShell } from "./desktop";
import type { Shell } from "./platform";

/** Null in a browser. */
export const shell: Shell | null = isTauri() ? desktopShell : null;

export const {
  call,
  subscribe,
  saveBeforeLeaving,
  setUnkeptText,
  notify,
  watchNoticeClicks,
  watchDrags,
  pickFiles,
  pickFolder,
  pickDestination,
  deliver,
  openInBrowser,
  outputFrameUrl,
} = shell ? desktop : browser;
