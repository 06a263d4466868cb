// Whether a session's next message asks for work, for a plan, or for a change to a plan.
import { create } from "zustand";

type Mode = "ask" | "plan" | "revise";

const useChosen = create<{ sessionId: string | null; mode: Mode }>(() => ({ sessionId: null, mode: "ask" }));

/** What was chosen on the first screen follows into the session made for it. */
export const useMode = (openId: string | null) =>
  useChosen(({ sessionId, mode }) => ((sessionId ?? openId) === openId ? mode : "ask"));

export const setMode = (sessionId: string | null, mode: Mode) => useChosen.setState({ sessionId, mode });

export const focusComposer = () => document.querySelector<HTMLElement>(".conversation .composer textarea")?.focus();
