// A browser's side of the platform, served by `assay web`.
import type { Platform } from "../platform";
import { pickFiles, watchDrags } from "./choosing";
import { listeners, send, useConnection } from "./connection";
import { pickFolder } from "./folders";
import { pause, takeTokenFromAddress, urlOf } from "./http";
import { setReasonToStay } from "./leaving";
import { notify, watchNoticeClicks } from "./notifications";
import { downloadExport, newDestination } from "./transfers";

const SAVE_PATIENCE_MS = 3000;

const outputFrameUrl = () => urlOf("output-frame").href;

/** Call it before anything else is done. */
export function prepareBrowser() {
  takeTokenFromAddress();
  restrictFrames();
  reloadAfterFailedLoads();
}

/**
 * A script in an output can navigate its frame to whatever `frame-src` allows. The server allows the whole origin, which
 * behind a proxy has other servers too. Only the page knows its path there, so it narrows the rule to the one address.
 */
function restrictFrames() {
  const path = new URL(outputFrameUrl()).pathname.replace(/[;,]/g, encodeURIComponent);
  const policy = { httpEquiv: "Content-Security-Policy", content: `frame-src ${location.protocol}//*:*${path}` };
  document.head.append(Object.assign(document.createElement("meta"), policy));
}

/** A browser does not try again for a script or a frame that it could not load while the connection was lost. */
function reloadAfterFailedLoads() {
  let hasFailed = false;
  addEventListener("vite:preloadError", () => (hasFailed = true));
  const onLoad = ({ target }: Event) => {
    if (target instanceof HTMLIFrameElement && useConnection.getState() !== "open") hasFailed = true;
  };
  document.addEventListener("load", onLoad, { capture: true });
  useConnection.subscribe((state, before) => {
    if (hasFailed && state === "open" && before !== "starting") listeners.outOfDate();
  });
}

async function saveBeforeLeaving(save: () => Promise<unknown>) {
  // A page that is closed or left is hidden first.
  document.addEventListener("visibilitychange", () => void save());
  listeners.outOfDate = async () => {
    // By its reply, the server has every earlier call, and refused ones have put their text back.
    await send("backend_status", {}).catch(() => undefined);
    await Promise.race([save(), pause(SAVE_PATIENCE_MS)]);
    location.reload();
  };
  // What is typed with no connection exists only in the page.
  useConnection.subscribe((state) => state === "open" && setReasonToStay(useConnection, false));
  addEventListener("input", () => setReasonToStay(useConnection, useConnection.getState() !== "open"));
}

export const browser: Platform = {
  call: send as Platform["call"],
  subscribe: async (onEvent) => void (listeners.event = onEvent),

  saveBeforeLeaving,
  setUnkeptText: async (question) => setReasonToStay("unkept text", question !== null),

  notify: async (notice) => notify(notice),
  watchNoticeClicks: async (onClick) => watchNoticeClicks(onClick),

  watchDrags: async (onDrag) => watchDrags(onDrag),
  pickFiles: (_, filters) => pickFiles(filters),
  pickFolder,
  pickDestination: (_, name) => newDestination(name),
  deliver: downloadExport,

  openInBrowser: async (url) => void open(url, "_blank", "noopener,noreferrer"),
  outputFrameUrl,
};
