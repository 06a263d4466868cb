// Error banners, for failures that no component shows itself. Each belongs to the session in which its work began.
import { create } from "zustand";
import { messageOf } from "@/shared/api/refusal";
import type { SessionFollower } from "./follower";

const MAX_NOTICES = 3;

export interface Notice {
  message: string;
  /** Null if no session was open. Such a notice shows in any. */
  sessionId: string | null;
}

export const useNotices = create<{ all: Notice[]; openId: string | null }>(() => ({ all: [], openId: null }));

export const isShown = ({ sessionId }: Notice, openId: string | null) => sessionId === null || sessionId === openId;

function addNotice(error: unknown, sessionId: string | null) {
  const message = messageOf(error);
  useNotices.setState(({ all }) => {
    const elsewhere = all.filter((notice) => !isShown(notice, sessionId));
    const here = all.filter((notice) => isShown(notice, sessionId) && notice.message !== message);
    return { all: [...elsewhere, ...[...here, { message, sessionId }].slice(-MAX_NOTICES)] };
  });
}

export const showError = (error: unknown) => addNotice(error, useNotices.getState().openId);

export function dismiss(notice: Notice) {
  useNotices.setState(({ all }) => ({ all: all.filter((other) => other !== notice) }));
}

/** Lets a promise run without awaiting it. If it rejects after the user has left, its banner waits for their return. */
export function runInBackground(work: Promise<unknown>): void {
  const { openId } = useNotices.getState();
  work.catch((error: unknown) => addNotice(error, openId));
}

/** Leaving a session drops the notices that it showed. */
export const notices: SessionFollower = {
  async open(sessionId) {
    useNotices.setState(({ all, openId }) => ({
      all: all.filter((notice) => openId === null || notice.sessionId !== openId),
      openId: sessionId,
    }));
  },
  apply: () => undefined,
};
