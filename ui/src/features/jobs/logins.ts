// The ssh prompts that wait for an answer. They belong to no session.
import { create } from "zustand";
import { call } from "@/shared/api/backend";
import type { LoginPrompt } from "@/shared/api/bindings";
import { everyItem } from "@/shared/api/pages";
import { unlessGone } from "@/shared/api/refusal";
import { union } from "@/shared/state/collections";
import type { SessionFollower } from "@/shared/state/follower";

export const useLogins = create<{ open: LoginPrompt[] }>(() => ({ open: [] }));

/** Closed prompts are remembered, since an older list that still has one may arrive later. */
const closed = new Set<string>();

function add(more: LoginPrompt[]) {
  const fresh = more.filter((prompt) => !closed.has(prompt.request_id));
  useLogins.setState(({ open }) => ({ open: union(open, fresh, (prompt) => prompt.request_id) }));
}

export function forgetLogin(requestId: string) {
  closed.add(requestId);
  useLogins.setState(({ open }) => ({ open: open.filter((prompt) => prompt.request_id !== requestId) }));
}

/** Jobs are resumed as the app starts, so ssh may prompt before the page has subscribed to events. */
export const loadLogins = () => everyItem((page) => call("list_logins", page)).then(add);

/** A null `text` cancels the connection. */
export function answerLogin(request_id: string, text: string | null) {
  forgetLogin(request_id);
  return call("answer_login", { request_id, text }).catch(unlessGone);
}

export const logins: Pick<SessionFollower, "apply"> = {
  apply(event) {
    if (event.type === "login_prompt") add([event]);
    if (event.type === "request_closed") forgetLogin(event.request_id);
  },
};
