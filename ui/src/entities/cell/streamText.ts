// Applies terminal control characters to printed text, and clips it to a size that renders quickly.
import { strings } from "./strings";

/** Applies carriage returns and backspaces. One at the very end is kept, for the text that follows it. */
export function applyControlCharacters(text: string): string {
  if (!text.includes("\r") && !text.includes("\b")) return text;
  const lines = text.split("\n");
  return lines
    .map((line, index) => applyToLine(line) + (index === lines.length - 1 && line.endsWith("\r") ? "\r" : ""))
    .join("\n");
}

function applyToLine(line: string): string {
  const last = line.split("\r").findLast((part) => part !== "") ?? "";
  return last.split("\b").reduce((kept, part) => kept.slice(0, -1) + part);
}

export interface Budget {
  lines: number;
  chars: number;
}

/** Keeps the start and the end, each within the budget. */
export function clip(text: string, { lines, chars }: Budget): string {
  if (text.length <= 2 * lines) return text;
  const head = text.slice(0, chars).split("\n", lines).join("\n");
  const tail = text.slice(-chars).split("\n").slice(-lines).join("\n");
  const marker = `\n${strings.omitted}\n`;
  return head.length + marker.length + tail.length >= text.length ? text : head + marker + tail;
}
