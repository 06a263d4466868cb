// The permission and input requests that wait for the user, in every session.
import { create } from "zustand";
import { call } from "@/shared/api/backend";
import type { AnswerPermission, OpenRequest } from "@/shared/api/bindings";
import { everyItem } from "@/shared/api/pages";
import { unlessGone } from "@/shared/api/refusal";
import { union } from "@/shared/state/collections";
import type { SessionFollower } from "@/shared/state/follower";

export type Request = OpenRequest & { session_id: string | null; agent_id?: string | null };

export const useRequests = create<{ open: Request[] }>(() => ({ open: [] }));

export const useHasOpenRequest = (sessionId: string) =>
  useRequests(({ open }) => open.some((request) => request.session_id === sessionId));

/** Closed requests are remembered, since an older list that still has one may arrive later. */
const closed = new Set<string>();

function add(more: Request[]) {
  const fresh = more.filter((request) => !closed.has(request.request_id));
  useRequests.setState(({ open }) => ({ open: union(open, fresh, (request) => request.request_id) }));
}

function retain(predicate: (request: Request) => boolean) {
  useRequests.setState(({ open }) => ({ open: open.filter(predicate) }));
}

export async function loadRequests(session_id: string) {
  const found = await everyItem((page) => call("list_requests", { session_id, ...page })).catch(unlessGone);
  add((found ?? []).map((request) => ({ ...request, session_id })));
}

export const requests: SessionFollower = {
  open: async (sessionId) => sessionId !== null && loadRequests(sessionId),
  apply(event) {
    if (event.type === "await_permission" || event.type === "input_request") add([event]);
    if (event.type === "session_deleted") retain((request) => request.session_id !== event.session_id);
    if (event.type === "request_closed") {
      closed.add(event.request_id);
      retain((request) => request.request_id !== event.request_id);
    }
  },
};

export const answerPermission = (answer: AnswerPermission) => call("answer_permission", answer).catch(unlessGone);
