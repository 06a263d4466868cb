// The one-line summary of a tool call: a label and its subject.
import { strings as sourceStrings } from "@/entities/source/strings";
import type { JsonValue } from "@/shared/api/bindings";
import { strings } from "./strings";

type Arguments = Partial<Record<string, JsonValue>>;

const SUBJECT_CHARS = 200;

/** Returns the tool's name and arguments, looking through a `call_tool` wrapper. */
export function unwrapCall(name: string, given: JsonValue | undefined): { name: string; named: Arguments } {
  const named: Arguments = typeof given === "object" && given !== null && !Array.isArray(given) ? given : {};
  return name === "call_tool" && typeof named.name === "string"
    ? unwrapCall(named.name, named.arguments)
    : { name, named };
}

export function describeCall(called: string, given: JsonValue | undefined): { label: string; subject: string } {
  const { name, named } = unwrapCall(called, given);
  let label = labelOf(name);
  if (typeof named.database === "string") {
    const database = sourceStrings.database(named.database.slice(0, 40));
    if (name === "science_search") label = strings.search(database);
    if (name === "science_fetch") label = strings.fetch(database);
  }
  return { label, subject: subjectOf(name, named).slice(0, SUBJECT_CHARS) };
}

export function labelOf(name: string): string {
  const known = Object.hasOwn(strings.tools, name) ? strings.tools[name] : undefined;
  return known ?? name.replace(/^mcp__(.+?)__(.+)$/, "$1: $2").slice(0, 60);
}

function subjectOf(name: string, named: Arguments): string {
  const { tasks, prompt, pattern, path, url, script } = named;
  if (name === "delegate" && Array.isArray(tasks) && tasks.length > 1) return strings.tasks(tasks.length);
  if (name === "llm" && Array.isArray(prompt) && prompt.length > 1) return strings.prompts(prompt.length);
  if (name === "submit_job" && typeof script === "string") return /^[ \t]*([^#\s].*)/m.exec(script)?.[1] ?? "";
  if (typeof pattern === "string" && typeof path === "string") return strings.within(pattern, path);
  const values = [named.query, named.id, path, url, named.name, named.packages, ...Object.values(named)];
  return values.map(inWords).find(Boolean) ?? "";
}

function inWords(value: JsonValue | undefined): string {
  if (Array.isArray(value)) return value.slice(0, 20).map(inWords).filter(Boolean).join(", ");
  return typeof value === "string" || typeof value === "number" ? String(value) : "";
}
