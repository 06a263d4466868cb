// The one module that talks to the backend and the system.
import { Channel, convertFileSrc, invoke } from "@tauri-apps/api/core";
import { getCurrentWebview } from "@tauri-apps/api/webview";
import { getCurrentWindow } from "@tauri-apps/api/window";
import { open } from "@tauri-apps/plugin-dialog";
import { openUrl } from "@tauri-apps/plugin-opener";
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

export async function watchDrops(onHover: (hovering: boolean) => void, onDrop: (paths: string[]) => void) {
  await getCurrentWebview().onDragDropEvent(({ payload }) => {
    if (payload.type === "over") return;
    onHover(payload.type === "enter" && payload.paths.length > 0);
    if (payload.type === "drop") onDrop(payload.paths);
  });
}

export async function pickFiles(title: string): Promise<string[]> {
  return (await open({ title, multiple: true })) ?? [];
}

export const openInBrowser = (url: string): Promise<void> => openUrl(url);

export const themeTitleBar = (theme: Theme): Promise<void> =>
  getCurrentWindow().setTheme(theme === "system" ? null : theme);

export const outputFrameUrl = (): string => convertFileSrc("frame", "out");

export const pickFolder = (title: string): Promise<string | null> => open({ title, directory: true });
