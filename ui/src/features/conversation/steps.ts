// The one-line summary of a tool call: a label and its subject.
import { strings as sourceStrings } from "@/entities/source/strings";
import type { JsonValue } from "@/shared/api/bindings";
import { strings } from "./strings";

type Arguments = Partial<Record<string, JsonValue>>;

const SUBJECT_CHARS = 200;

/** Returns the tool's name and arguments, looking through a `call_tool` wrapper. */
export function unwrapCall(name: string, given: JsonValue | undefined): { name: string; args: Arguments } {
  const args: Arguments = typeof given === "object" && given !== null && !Array.isArray(given) ? given : {};
  return name === "call_tool" && typeof args.name === "string" ? unwrapCall(args.name, args.arguments) : { name, args };
}

export function describeCall(called: string, given: JsonValue | undefined): { label: string; subject: string } {
  const { name, args } = unwrapCall(called, given);
  let label = labelOf(name);
  if (typeof args.database === "string") {
    const database = sourceStrings.database(args.database.slice(0, 40));
    if (name === "science_search") label = strings.search(database);
    if (name === "science_fetch") label = strings.fetch(database);
  }
  return { label, subject: subjectOf(name, args).slice(0, SUBJECT_CHARS) };
}

export function labelOf(name: string): string {
  const known = Object.hasOwn(strings.tools, name) ? strings.tools[name] : undefined;
  return known ?? name.replace(/^mcp__(.+?)__(.+)$/, "$1: $2").slice(0, 60);
}

function subjectOf(name: string, args: Arguments): string {
  const { tasks, prompt, pattern, path, url, script } = args;
  if (name === "delegate" && Array.isArray(tasks) && tasks.length > 1) return strings.tasks(tasks.length);
  if (name === "llm" && Array.isArray(prompt) && prompt.length > 1) return strings.prompts(prompt.length);
  if (name === "submit_job" && typeof script === "string") return /^[ \t]*([^#\s].*)/m.exec(script)?.[1] ?? "";
  if (typeof pattern === "string" && typeof path === "string") return strings.within(pattern, path);
  const values = [args.query, args.id, path, url, args.name, args.packages, ...Object.values(args)];
  return values.map(toText).find(Boolean) ?? "";
}

function toText(value: JsonValue | undefined): string {
  if (Array.isArray(value)) return value.slice(0, 20).map(toText).filter(Boolean).join(", ");
  return typeof value === "string" || typeof value === "number" ? String(value) : "";
}
