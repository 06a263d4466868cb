// Locates a plan's steps in its text, so that the card neither repeats nor drops any of the text.
import type { PlanStep } from "@/shared/api/bindings";

/** The text before each step, then the text after the last. If a step is not found, the whole text comes first. */
export function aroundSteps(text: string, steps: PlanStep[]): string[] {
  const around: string[] = [];
  let from = 0;
  for (const step of steps) {
    const title = findTitle(text, step.text, from);
    if (title) {
      around.push(text.slice(from, title.start).trim());
      from = title.end;
      continue;
    }
    const item = new RegExp(String.raw`^[ \t]*(?:\d+[.)]|[-*+])\s+`, "gm");
    item.lastIndex = from;
    let found = item.exec(text);
    while (found && !text.startsWith(step.text, item.lastIndex)) found = item.exec(text);
    if (!found) return steps.length === 1 && step.text === text.trim() ? [] : [text];
    around.push(text.slice(from, found.index).trim());
    from = item.lastIndex + step.text.length;
  }
  return [...around, text.slice(from).trim()];
}

/** The line that gives a step as a numbered title, such as `### 1. Load` or `**Step 1:** Load`. */
function findTitle(text: string, step: string, from: number): { start: number; end: number } | undefined {
  const bare = (words: string) => words.replace(/[*:\s]/g, "");
  const title = /^(?=#|\*\*|step )[#* ]*(?:step )?\d+[\s.):*–—-]*(.*)/gim;
  title.lastIndex = from;
  let found = title.exec(text);
  while (found && bare(found[1] ?? "") !== bare(step)) found = title.exec(text);
  return found ? { start: found.index, end: title.lastIndex } : undefined;
}
