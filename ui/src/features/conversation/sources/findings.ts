// Reads what a search or a fetch found, from the result that the model was given.
import { hostOf } from "@/entities/session/destinations";
import type { JsonValue } from "@/shared/api/bindings";

export interface Hit {
  title: string;
  /** Empty if the result had no room for it. */
  url: string;
  /** Its identifier or host, and its organism or year. */
  note: string;
}

export interface Findings {
  hits: Hit[];
  /** The total number of matches, if the search reports one. */
  total: number | null;
  isSearch: boolean;
  /** Whether the service could not be reached, and a stored earlier reply was used. */
  isCached: boolean;
}

type Fields = Partial<Record<string, JsonValue>>;

const TOOLS = ["science_search", "science_fetch", "web_search"];

/** Null for other tools, and for a result that cannot be read. */
export function findingsOf(tool: string, result: string): Findings | null {
  const isCached = result.startsWith("This is a kept reply");
  if (tool === "web_fetch") {
    const [, url, title] = /^<web_page>\nURL: (.+)\nTitle: (.*)$/m.exec(result) ?? [];
    return url ? { hits: [hitOf({ url, title })], total: null, isSearch: false, isCached } : null;
  }
  const reply = TOOLS.includes(tool) ? recordsIn(result) : null;
  if (!reply) return null;
  const { records, total } = reply;
  const isSearch = Array.isArray(records);
  const hits = (isSearch ? records.map(fieldsOf) : [reply]).map(hitOf);
  return { hits, total: typeof total === "number" ? total : null, isSearch, isCached };
}

function recordsIn(result: string): Fields | null {
  try {
    return fieldsOf(JSON.parse(/<records>\n([^]*)\n<\/records>/.exec(result)?.[1] ?? ""));
  } catch {
    return null;
  }
}

function fieldsOf(value: JsonValue): Fields {
  const isObject = typeof value === "object" && value !== null && !Array.isArray(value);
  return isObject ? value : {};
}
const textOf = (value: JsonValue | undefined) =>
  typeof value === "string" || typeof value === "number" ? `${value}` : "";

function hitOf(record: Fields): Hit {
  const id = textOf(record.id);
  const url = textOf(record.url);
  const facts = [id && id !== url ? id : hostOf(url), textOf(record.organism) || textOf(record.year)];
  return { title: textOf(record.title) || url || id, url, note: facts.filter(Boolean).join(" · ") };
}
