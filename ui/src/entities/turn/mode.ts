// Whether a session's next message asks for work, for a plan, or for a change to a plan.
import { draftOf, setDraft, useDraft } from "@/entities/session/drafts";
import type { History } from "./reducer";
import { useHistory } from "./store";

type Mode = "ask" | "plan" | "revise";

/** Planning goes on, through questions, failures and revisions, until a plan is approved or discarded. */
function modeOfHistory({ exchanges }: History): Mode {
  const turn = exchanges.at(-1)?.turn;
  const isSettled = turn?.proposal?.status === "approved" || turn?.proposal?.status === "discarded";
  return turn?.plan && !isSettled ? "plan" : "ask";
}

/** The user's choice is kept with the session's unsent text. Without one, the last turn decides. */
export function useMode(openId: string | null): Mode {
  const implied = useHistory(modeOfHistory);
  return (useDraft(openId, "mode") as Mode | "") || implied;
}

/** Every control that starts a turn checks this, so that none runs code while Plan is on. */
export const isPlanning = (openId: string) =>
  (draftOf(openId, "mode") || modeOfHistory(useHistory.getState())) !== "ask";

export const setMode = (sessionId: string | null, mode: Mode) => setDraft(sessionId, "mode", mode);

export const forgetMode = (sessionId: string | null) => setDraft(sessionId, "mode", "");

export const focusComposer = () => document.querySelector<HTMLElement>(".conversation .composer textarea")?.focus();
