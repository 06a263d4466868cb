// The one module that talks to the backend and the system.
import { Channel, convertFileSrc, invoke } from "@tauri-apps/api/core";
import { listen } from "@tauri-apps/api/event";
import { getCurrentWebview } from "@tauri-apps/api/webview";
import { getCurrentWindow } from "@tauri-apps/api/window";
import { open, save, type DialogFilter } from "@tauri-apps/plugin-dialog";
import { openUrl, revealItemInDir } from "@tauri-apps/plugin-opener";
import type { AppEvent, Commands, Theme } from "./bindings";

/** Rejects with a `Refusal`. */
export function call<Name extends keyof Commands>(
  name: Name,
  params: Commands[Name]["params"],
): Promise<Commands[Name]["reply"]> {
  // The id lets the shell drop the copy that Tauri sends when the page reloads in mid-call.
  return invoke(name, params, { headers: { "assay-call-id": crypto.randomUUID() } });
}

/** Events come in `seq` order, but in no fixed order against replies. */
export function subscribe(onEvent: (event: AppEvent) => void): Promise<void> {
  return invoke("subscribe", { events: new Channel(onEvent) });
}

/** The shell has begun to quit, and closes the window once the variables are saved. */
export const watchQuit = (onQuit: () => void) => listen("quitting", onQuit);

/** Lets the quit go on. The shell waits a few seconds for this at most. */
export const readyToQuit = (): Promise<void> => invoke("ready_to_quit");

export const requestQuit = (): Promise<void> => invoke("request_quit");

export const setQuitQuestion = (words: readonly [title: string, question: string, quit: string, stay: string]) =>
  invoke("set_quit_question", { words });

/** While there is a question, quitting asks it. */
export const setUnkeptText = (question: string | null): Promise<void> => invoke("set_unkept_text", { question });

export interface NativeMenu {
  id: string;
  label: string;
  /** One with an `id` is a command. One with a `role` is the system's. */
  items: ({ id: string; label: string; shortcut?: string } | { role: string; label?: string })[];
}

export const setMenus = (menus: NativeMenu[]): Promise<void> => invoke("set_menus", { menus });

/** The others are disabled. */
export const enableMenuItems = (enabled: string[]): Promise<void> => invoke("enable_menu_items", { enabled });

export const watchMenus = (onChoose: (id: string) => void) =>
  listen<string>("command", ({ payload }) => onChoose(payload));

/** Some desktops read `body` as markup, so the user's own words belong in `title`. */
export type Notice = { title: string; body: string; session: string | null };

/** Does nothing while the window is in front. */
export const notify = (notice: Notice): Promise<void> => invoke("notify", notice);

export const watchNoticeClicks = (onClick: (sessionId: string) => void) =>
  listen<string>("notification-clicked", ({ payload }) => onClick(payload));

/** The files that the app was launched with, and from then on those of later launches. */
export async function watchOpenedFiles(onOpen: (paths: string[]) => void) {
  const take = async () => onOpen(await invoke("take_opened_files"));
  await listen("opened", take);
  await take();
}

export const zoomTo = (factor: number): Promise<void> => getCurrentWebview().setZoom(factor);

export type Drag =
  { type: "enter" | "drop"; paths: string[]; x: number } | { type: "over"; x: number } | { type: "leave" };

/** `x` is in the page's own pixels. */
export async function watchDrags(onDrag: (drag: Drag) => void) {
  // Tauri calls the position physical, but only Windows gives it so.
  const readScale = async () => (navigator.userAgent.includes("Windows") ? 1 : getCurrentWindow().scaleFactor());
  let scale = 1;
  await getCurrentWebview().onDragDropEvent(({ payload }) => {
    if (payload.type === "enter") void readScale().then((now) => (scale = now));
    onDrag(payload.type === "leave" ? payload : { ...payload, x: (payload.position.x * scale) / devicePixelRatio });
  });
}

export const isFolder = (path: string): Promise<boolean> => invoke("is_folder", { path });

export async function pickFiles(title: string, filters?: DialogFilter[]): Promise<string[]> {
  return (await open({ title, multiple: true, filters })) ?? [];
}

export const pickDestination = (title: string, defaultPath: string, filter?: DialogFilter): Promise<string | null> =>
  save({ title, defaultPath, filters: filter && [filter] });

export const reveal = (path: string): Promise<void> => revealItemInDir(path);

export const openInBrowser = (url: string): Promise<void> => openUrl(url);

export const themeTitleBar = (theme: Theme): Promise<void> =>
  getCurrentWindow().setTheme(theme === "system" ? null : theme);

export const outputFrameUrl = (): string => convertFileSrc("frame", "out");

export const pickFolder = (title: string): Promise<string | null> => open({ title, directory: true });
