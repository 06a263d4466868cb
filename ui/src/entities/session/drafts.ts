// Text that is typed but not sent, and whether it asks for a plan, kept for each session.
import { without } from "@/shared/state/collections";
import { persistedStore } from "@/shared/state/persisted";

type Field = "question" | "cell" | "console" | "mode";
type Draft = Partial<Record<Field, string>>;

const NO_SESSION = "";
const useDrafts = persistedStore<Draft>("drafts", (key) => (key === NO_SESSION ? null : key));

export const useDraft = (sessionId: string | null, field: Field): string =>
  useDrafts((drafts) => drafts[sessionId ?? NO_SESSION]?.[field] ?? "");

export const draftOf = (sessionId: string | null, field: Field): string =>
  useDrafts.getState()[sessionId ?? NO_SESSION]?.[field] ?? "";

export function setDraft(sessionId: string | null, field: Field, text: string) {
  const key = sessionId ?? NO_SESSION;
  useDrafts.setState((drafts) => {
    const draft = { ...drafts[key], [field]: text };
    return Object.values(draft).some(Boolean) ? { ...drafts, [key]: draft } : without(drafts, key);
  }, true);
}

/** Puts text that could not be sent back into the field, before anything typed since. */
export function restoreDraft(sessionId: string | null, field: Field, text: string) {
  setDraft(sessionId, field, [text, draftOf(sessionId, field)].filter(Boolean).join("\n"));
}

/** Moves text that was typed with no session open into the session that has just opened. */
export function adoptDrafts(sessionId: string) {
  const { mode, ...texts } = useDrafts.getState()[NO_SESSION] ?? {};
  for (const [field, text] of Object.entries(texts)) if (text) restoreDraft(sessionId, field as Field, text);
  if (mode) setDraft(sessionId, "mode", mode);
  useDrafts.setState((drafts) => without(drafts, NO_SESSION), true);
}
