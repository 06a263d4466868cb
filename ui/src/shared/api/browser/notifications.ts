// The browser's notifications. They need the user's permission, which a page may ask for only after a click or a key.
import type { Notice } from "../platform";

let onClick: (sessionId: string) => void = () => undefined;

const permission = () => ("Notification" in window ? Notification.permission : "denied");

export const canAskToNotify = () => permission() === "default";
export const askToNotify = () => Notification.requestPermission();

export function notify({ title, body, session }: Notice) {
  if (document.hasFocus() || permission() !== "granted") return;
  // With the same tag, the notifications of several tabs show as one.
  const shown = new Notification(title, { body, tag: JSON.stringify([session, title, body]) });
  shown.onclick = () => {
    focus();
    shown.close();
    if (session !== null) onClick(session);
  };
}

export function watchNoticeClicks(listener: typeof onClick) {
  onClick = listener;
}
