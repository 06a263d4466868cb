// Rewrites the common maths delimiters as `$$`, and leaves prices and code alone.

/** A fence, closed or still streaming, or a code span. It needs the `m` flag. */
export const CODE =
  /^[ \t>]*(?<fence>`{3,}(?!.*`)|~{3,})[^]*?(?:^[ \t>]*\k<fence>|(?![^]))|(?<ticks>`+)(?!`).{1,2000}?\k<ticks>/;

/** LaTeX such as `\begin{align}`, which needs no other delimiters. */
export const ENVIRONMENT = /(?<environment>\\begin\{(?<name>[a-zA-Z]+\*?)\}[^]{1,5000}?\\end\{\k<name>\})/;

/** `\[1\]` is Markdown's way to write square brackets. */
export const isBracketedText = (inside: string) => !/[\\^_=]/.test(inside);

const TOKEN = new RegExp(
  [
    CODE,
    // An escaped dollar or backslash.
    /\\[$\\]/,
    /\$\$(?<dollars>[^]{1,5000}?)\$\$/,
    /\\\[(?<brackets>[^]{1,5000}?)\\\]/,
    /\\\((?<parens>.{1,2000}?)\\\)/,
    ENVIRONMENT,
    // No space just inside either dollar. Only what starts like `L$^{-1}$` or `1$\pm$2` may follow a word or precede
    // a digit: never `df$col` or `$3-$4`.
    /\$(?<joined>(?=[\^_\\])(?:\\.|[^\\$`\n]){1,2000}?)(?<!\s)\$/,
    /(?<!\w)\$(?<single>(?!\s)(?:\\.|[^\\$`\n]){1,2000}?)(?<!\s)\$(?!\d)/,
  ]
    .map((pattern) => pattern.source)
    .join("|"),
  "gm",
);

export function normaliseMaths(text: string): string {
  let result = "";
  let end = 0;
  for (const match of text.matchAll(TOKEN)) {
    result += text.slice(end, match.index) + rewrite(match, text);
    end = match.index + match[0].length;
  }
  return result + text.slice(end);
}

function rewrite(match: RegExpExecArray, text: string): string {
  const { dollars, brackets, environment, parens, joined, single } = match.groups ?? {};
  const inline = parens ?? joined ?? single;
  if (inline !== undefined) return `$$${inline.trim()}$$`;
  const display = (dollars ?? brackets ?? environment ?? "").trim();
  if (display === "") return match[0];

  const before = text.slice(text.lastIndexOf("\n", match.index) + 1, match.index);
  const endsLine = /^[ \t]*(?:\r?\n|$)/.test(text.slice(match.index + match[0].length));
  if (before.trim() === "" && endsLine) return `$$\n${before}${display}\n${before}$$`;
  if (brackets !== undefined && isBracketedText(brackets)) return match[0];
  return `$$${display}$$`;
}

/** Where each offset into `text` lies once it is normalised. One inside maths stays inside it. */
export function normalisedOffsets(text: string, offsets: number[]): number[] {
  const tokens = [...text.matchAll(TOKEN)].map((match) => ({ match, length: rewrite(match, text).length }));
  return offsets.map((offset) => {
    let shift = 0;
    for (const { match, length } of tokens) {
      if (offset < match.index) break;
      if (offset < match.index + match[0].length) {
        return match.index + shift + Math.min(offset - match.index, length - 1);
      }
      shift += length - match[0].length;
    }
    return offset + shift;
  });
}
