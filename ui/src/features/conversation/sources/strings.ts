// Words about databases, the web, and what answers cite. None may say that a source supports a statement.
import { pluralise } from "@/shared/design/quantities";

export const strings = {
  sources: "Sources",
  export: "Export BibTeX",
  number: (sourceNumber: number) => `[${sourceNumber}]`,
  numbered: (sourceNumber: number, title: string) => `Source ${sourceNumber}: ${title}`,
  caveat: "This shows only that it was retrieved, not that it says this.",
  mentionedTitle: (text: string) => `${text} was mentioned, but not looked up`,
  mentionedText: "It stands in a record, an output or your own message. Its own record was not retrieved.",
  untraced: "not retrieved",
  untracedTitle: (text: string) => `${text} was not retrieved`,
  untracedText:
    "Nothing in this session retrieved or showed it. The model may have recalled it or made it up, so check it before you cite it.",
  summary: (texts: string[]) =>
    `${pluralise(texts.length, "identifier")} came from nothing that this session retrieved: ${texts.join("; ")}`,
  found: "What was found",
  hits(count: number, total: number | null) {
    if (total !== null && total > count) return `${count} of ${total.toLocaleString()}`;
    return count === 0 ? "No results" : pluralise(count, "result");
  },
  cached: "Kept reply",
  cachedText: "The service was not reached, so this is what it answered earlier.",
  more: (count: number) => `Show ${count} more`,
};
