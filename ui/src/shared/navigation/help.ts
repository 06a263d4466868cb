// What the Help tab shows: help on a name, or the manual. Any editor can ask for it.
import { create } from "zustand";
import type { Language } from "@/shared/api/bindings";
import { showTab } from "./tabs";

export interface HelpRequest {
  /** Null if there is no session yet. */
  sessionId: string | null;
  language: Language;
  code: string;
  /** In code points. It asks about the name there, or else the call around it. Without it, `code` is the name. */
  cursor?: number;
}

export const useHelp = create<{ view: "name" | "manual"; request?: HelpRequest }>(() => ({ view: "name" }));

/** The focus stays where it is, so that the user can go on typing. */
export function showHelp(request: HelpRequest) {
  useHelp.setState({ view: "name", request });
  showTab("help", { beside: true });
}

export function openHelp(view: "name" | "manual") {
  useHelp.setState({ view });
  showTab("help", { beside: view === "name", focus: true });
}

const NAME = String.raw`[\p{L}_.][\p{L}\p{N}_.]*(?::::?[\p{L}\p{N}_.]+)?`;
const QUESTION = new RegExp(String.raw`^\s*(?:\?\s*(${NAME})|(${NAME})\?)\s*$`, "u");

/** The name, if the code is only `name?` or `?name`. */
export function helpTopicOf(code: string): string | null {
  const match = QUESTION.exec(code);
  return match?.[1] ?? match?.[2] ?? null;
}

/** Returns true if the code only asks for help, which is then shown. There is nothing left to run. */
export function showHelpIfAsked(sessionId: string | null, language: Language, code: string): boolean {
  const name = helpTopicOf(code);
  if (name !== null) showHelp({ sessionId, language, code: name });
  return name !== null;
}
