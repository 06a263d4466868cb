// Finds the headings in a Markdown cell's source, for the outline.

export interface Heading {
  /** From 1 to 6. */
  level: number;
  text: string;
}

const FENCE_OR_COMMENT = /^ {0,3}(`{3,}|~{3,})[^]*?(?:^ {0,3}\1|(?![^]))|<!--[^]*?-->/gm;
const FRONT_MATTER = /^---\n[^]*?\n(?:---|\.\.\.)[ \t]*(?:\n|$)/;
const HEADING =
  /^ {0,3}(#{1,6})[ \t]+(.*)$|^ {0,3}([^\s#>|*+-].*)\n {0,3}(=+|-+)[ \t]*$|<h([1-6])\b[^<>]*>([^]{0,500}?)<\/h\5>/gim;

/** Drops the marks of links, emphasis and HTML, and Pandoc's `{#id}`. */
function plain(text: string): string {
  return text
    .replace(/\s#+\s*$|\{[#.-][^{}]*\}\s*$/, "")
    .replace(/<[^<>]*>|!\[[^[\]]*\]\([^()]*\)/g, "")
    .replace(/\[([^[\]]*)\]\([^()]*\)/g, "$1")
    .replace(/[*`]|(?<!\w)_+|_+(?!\w)/g, "")
    .replace(/(?:&nbsp;|\s)+/g, " ")
    .replaceAll("&amp;", "&")
    .trim();
}

export function headingsIn(markdown: string): Heading[] {
  const prose = markdown.replaceAll("\r\n", "\n").replace(FRONT_MATTER, "").replace(FENCE_OR_COMMENT, "");
  return [...prose.matchAll(HEADING)].flatMap(([, hashes, afterHashes, underlined, underline, tagLevel, inTag]) => {
    const text = plain(afterHashes ?? underlined ?? inTag ?? "");
    const level = hashes?.length ?? Number(tagLevel ?? (underline?.startsWith("=") ? 1 : 2));
    return text === "" ? [] : [{ level, text }];
  });
}
