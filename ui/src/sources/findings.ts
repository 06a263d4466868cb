// Reads what a search or a fetch found, from the result that the model was given.
import type { JsonValue } from "../api/bindings";
import { hostOf } from "../reach/store";

export interface Hit {
  title: string;
  url: string;
  /** Its identifier and year, or its site. */
  note: string;
}

export interface Findings {
  hits: Hit[];
  /** Of a search that says how many there are in all. */
  total: number | null;
  isSearch: boolean;
}

type Fields = Partial<Record<string, JsonValue>>;

const TOOLS = ["science_search", "science_fetch", "web_search"];

/** Null for other tools, and for a result that was cut short. */
export function findingsOf(tool: string, result: string): Findings | null {
  if (tool === "web_fetch") {
    const [, url, title] = /^URL: (.+)\nTitle: (.*)$/m.exec(result) ?? [];
    return url ? { hits: hitOf({ url, title }), total: null, isSearch: false } : null;
  }
  const reply = TOOLS.includes(tool) ? objectIn(result) : null;
  if (!reply) return null;
  const list = reply.records ?? reply.results;
  if (!Array.isArray(list))
    return { hits: hitOf(fieldsOf(reply.record ?? (reply as JsonValue))), total: null, isSearch: false };
  const total = typeof reply.total === "number" ? reply.total : null;
  return { hits: list.flatMap((one) => hitOf(fieldsOf(one))), total, isSearch: true };
}

/** Words for the model stand around it. */
function objectIn(text: string): Fields | null {
  try {
    return fieldsOf(JSON.parse(text.slice(text.indexOf("{"), text.lastIndexOf("}") + 1)));
  } catch {
    return null;
  }
}

const fieldsOf = (value: JsonValue): Fields => (typeof value === "object" && !Array.isArray(value) && value) || {};

function hitOf({ id, title, url, year }: Fields): Hit[] {
  if (typeof url !== "string") return [];
  const note = [typeof id === "string" && id !== url ? id : hostOf(url), year].filter(Boolean).join(" · ");
  return [{ title: (typeof title === "string" && title) || url, url, note }];
}
