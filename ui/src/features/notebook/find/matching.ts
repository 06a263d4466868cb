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
    .map((found) => ({ from: found.index, to: found.index + found[0].length }))
    .filter(({ from, to }) => to > from && !(isWholeWord && (isInsideWord(code, from) || isInsideWord(code, to))));
}

/** With a regular expression, `$1` in the replacement stands for a group, and `\n` and `\t` for those characters. */
export function replaceMatches(code: string, matches: Match[], pattern: RegExp, query: Query, replacement: string) {
  const atMatch = new RegExp(pattern.source, pattern.flags.replace("g", "y"));
  const template = replacement.replace(/\\([nt\\])/g, (_, letter: string) => ({ n: "\n", t: "\t" })[letter] ?? letter);
  function replacementOf({ from, to }: Match): string {
    if (!query.isRegex) return replacement;
    // The whole text is given, so that anchors and lookarounds see what they saw in the search.
    atMatch.lastIndex = from;
    const replaced = code.replace(atMatch, template);
    return replaced.slice(from, replaced.length - (code.length - to));
  }

  let result = "";
  let copied = 0;
  for (const match of matches) {
    result += code.slice(copied, match.from) + replacementOf(match);
    copied = match.to;
  }
  return result + code.slice(copied);
}
