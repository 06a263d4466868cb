// Finds text in a cell's source, and replaces it.

export interface Query {
  text: string;
  matchesCase: boolean;
  isWholeWord: boolean;
  isRegex: boolean;
}

export interface Match {
  from: number;
  to: number;
  found: RegExpExecArray;
}

/** `\b` knows only the letters of English. */
const WORD_CHARACTER = /[\p{L}\p{N}_]/u;

/** Null for an empty query. It throws a `SyntaxError` for a faulty regular expression. */
export function patternOf({ text, matchesCase, isRegex }: Query): RegExp | null {
  if (text === "") return null;
  return new RegExp(isRegex ? text : text.replace(/[\\^$.*+?()[\]{}|]/g, "\\$&"), matchesCase ? "gm" : "gim");
}

const isInsideWord = (code: string, offset: number) =>
  WORD_CHARACTER.test(code.charAt(offset - 1)) && WORD_CHARACTER.test(code.charAt(offset));

/** Empty matches are left out, since they cannot be shown. */
export function matchesIn(code: string, pattern: RegExp, { isWholeWord }: Query): Match[] {
  return [...code.matchAll(pattern)]
    .map((found) => ({ from: found.index, to: found.index + found[0].length, found }))
    .filter(({ from, to }) => to > from && !(isWholeWord && (isInsideWord(code, from) || isInsideWord(code, to))));
}

const ESCAPES: Partial<Record<string, string>> = { "\\n": "\n", "\\t": "\t", "\\\\": "\\", $$: "$" };

/** `String.replace` cannot do this for one match among several: WebKit ignores a sticky pattern's position there. */
function expand(template: string, found: RegExpExecArray): string {
  return template.replace(/\\[nt\\]|\$(?:[$&]|(\d)|<(\w+)>)/g, (written, digit?: string, name?: string) => {
    if (written === "$&") return found[0];
    if (digit !== undefined && Number(digit) < found.length) return found[Number(digit)] ?? "";
    if (name !== undefined && found.groups && name in found.groups) return found.groups[name] ?? "";
    return ESCAPES[written] ?? written;
  });
}

/** With a regular expression, `$1` in the replacement stands for a group, and `\n` and `\t` for those characters. */
export function replaceMatches(code: string, matches: Match[], { isRegex }: Query, replacement: string): string {
  let result = "";
  let copied = 0;
  for (const { from, to, found } of matches) {
    result += code.slice(copied, from) + (isRegex ? expand(replacement, found) : replacement);
    copied = to;
  }
  return result + code.slice(copied);
}
