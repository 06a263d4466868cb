// Reads JSON and keeps each value as it was typed: `JSON.parse` would round long ids, and refuse Python's NaN.
import { strings } from "./strings";

/** A scalar is its own text. */
export type Node = string | { keys: string[] | null; values: Node[] };

const MAX_DEPTH = 200;
const WORD = /-?(?:\d+(?:\.\d+)?(?:[eE][+-]?\d+)?|Infinity)|true|false|null|NaN/y;
const SPACE = /\s*/y;

export function parseJson(text: string): Node {
  let at = 0;

  function fail(problem: string): never {
    const lines = text.slice(0, at).split("\n");
    throw new Error(strings.broken(problem, lines.length, (lines.at(-1)?.length ?? 0) + 1));
  }
  const expected = (what: string) => fail(at < text.length ? strings.expected(what) : strings.endsEarly);

  function match(pattern: RegExp) {
    pattern.lastIndex = at;
    const found = pattern.exec(text)?.[0];
    at += found?.length ?? 0;
    return found;
  }
  function take(mark: string) {
    match(SPACE);
    if (text[at] !== mark) return false;
    at++;
    return true;
  }
  function quoted() {
    if (!take('"')) return undefined;
    const start = at - 1;
    while (at < text.length && text[at] !== '"' && text[at] !== "\n") at += text[at] === "\\" ? 2 : 1;
    return text[at] === '"' ? text.slice(start, ++at) : expected(strings.wanted.quote);
  }
  /** Returns the matching closing bracket, or null if no object or array starts here. */
  function takeOpeningBracket() {
    if (take("{")) return "}";
    return take("[") ? "]" : null;
  }

  function value(depth: number): Node {
    if (depth > MAX_DEPTH) fail(strings.tooDeep(MAX_DEPTH));
    const end = takeOpeningBracket();
    if (!end) return quoted() ?? match(WORD) ?? expected(strings.wanted.value);
    const keys: string[] | null = end === "}" ? [] : null;
    const values: Node[] = [];
    if (take(end)) return { keys, values };
    do {
      keys?.push(quoted() ?? expected(strings.wanted.name));
      if (keys && !take(":")) expected(strings.wanted.colon);
      values.push(value(depth + 1));
    } while (take(","));
    return take(end) ? { keys, values } : expected(strings.wanted.comma(end));
  }

  // Several top-level values are JSON Lines, and are shown as a list.
  const values: Node[] = [];
  do {
    values.push(value(0));
    match(SPACE);
  } while (at < text.length);
  return values.length > 1 ? { keys: null, values } : (values[0] ?? "");
}

/** A quoted text without its escapes, or as typed if they are wrong. */
export function unquote(quoted: string): string {
  try {
    return String(JSON.parse(quoted));
  } catch {
    return quoted.slice(1, -1);
  }
}
