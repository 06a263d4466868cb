// Error banners, for failures that no component shows itself.
import { create } from "zustand";
import { messageOf } from "@/shared/api/refusal";

const MAX_NOTICES = 3;

export const useNotices = create<{ messages: string[] }>(() => ({ messages: [] }));

export function showError(error: unknown) {
  const message = messageOf(error);
  useNotices.setState(({ messages }) => ({ messages: [...new Set([...messages, message])].slice(-MAX_NOTICES) }));
}

export function dismiss(message: string) {
  useNotices.setState(({ messages }) => ({ messages: messages.filter((other) => other !== message) }));
}

/** Lets a promise run without awaiting it, and shows an error banner if it rejects. */
export function runInBackground(work: Promise<unknown>): void {
  work.catch(showError);
}
