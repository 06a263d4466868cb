// What a tool call is called, and what it is about, in a line.
import type { JsonValue } from "../api/bindings";
import { strings } from "./strings";

type Arguments = Partial<Record<string, JsonValue>>;

const SUBJECT_CHARS = 200;

export function describeCall(name: string, given: JsonValue | undefined): { label: string; subject: string } {
  const named: Arguments = typeof given === "object" && given !== null && !Array.isArray(given) ? given : {};
  if (name === "call_tool" && typeof named.name === "string") return describeCall(named.name, named.arguments);
  return { label: labelOf(name), subject: subjectOf(name, named).slice(0, SUBJECT_CHARS) };
}

export function labelOf(name: string): string {
  const known = Object.hasOwn(strings.tools, name) ? strings.tools[name] : undefined;
  return known ?? name.replace(/^mcp__(.+?)__(.+)$/, "$1: $2").slice(0, 60);
}

function subjectOf(name: string, named: Arguments): string {
  const { tasks, prompt, pattern, path, url } = named;
  if (name === "delegate" && Array.isArray(tasks) && tasks.length > 1) return strings.tasks(tasks.length);
  if (name === "llm" && Array.isArray(prompt) && prompt.length > 1) return strings.prompts(prompt.length);
  if (typeof pattern === "string" && typeof path === "string") return strings.within(pattern, path);
  const values = [path, url, named.name, named.packages, ...Object.values(named)];
  return values.map(inWords).find(Boolean) ?? "";
}

function inWords(value: JsonValue | undefined): string {
  if (Array.isArray(value)) return value.slice(0, 20).map(inWords).filter(Boolean).join(", ");
  return typeof value === "string" || typeof value === "number" ? String(value) : "";
}
