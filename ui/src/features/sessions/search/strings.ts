// The words of the search across sessions.
import type { HitKind } from "@/shared/api/bindings";

export const strings = {
  title: "Search all sessions",
  hint: "Search all sessions",
  lead: "Finds words in names, questions, answers, code and outputs.",
  searching: "Searching…",
  nothing: (query: string) => `No session has “${query}”.`,
  more: "Show older results",
  gone: "That cell is no longer in the notebook: it was edited or deleted.",
  kinds: {
    name: "Name",
    question: "Question",
    answer: "Answer",
    code: "Code",
    output: "Output",
  } satisfies Record<HitKind, string>,
};
