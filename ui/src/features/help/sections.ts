// The manual's pages as sections, and the search through them.

export interface Section {
  /** The page's file name. */
  page: string;
  pageTitle: string;
  heading: string;
  /** Without Markdown's marks, on one line. */
  text: string;
}

export interface Hit extends Section {
  excerpt: string;
}

const EXCERPT = { before: 50, length: 170 };

const plain = (markdown: string) =>
  markdown
    .replace(/\]\([^()\s]*\)/g, "")
    .replace(/^\|[-| :]+\|$|```\w*|\*\*|[`[]/gm, "")
    .replace(/(?:\s*\|)+/g, " ·")
    .replace(/\s+/g, " ")
    .trim();

export function sectionsOf(page: string, markdown: string): Section[] {
  const parts: { heading: string; lines: string[] }[] = [];
  let isInFence = false;
  for (const line of markdown.split(/\r?\n/)) {
    if (line.startsWith("```")) isInFence = !isInFence;
    const heading = isInFence ? undefined : /^#+ (.*)/.exec(line)?.[1];
    if (heading === undefined) parts.at(-1)?.lines.push(line);
    else parts.push({ heading: plain(heading), lines: [] });
  }
  const pageTitle = parts[0]?.heading ?? page;
  return parts.map(({ heading, lines }) => ({ page, pageTitle, heading, text: plain(lines.join("\n")) }));
}

/** The sections that hold every word. Those with more of the words in their titles come first. */
export function search(sections: Section[], query: string): Hit[] {
  const words = query.toLowerCase().split(/\s+/).filter(Boolean);
  const countIn = (text: string) => words.filter((word) => text.toLowerCase().includes(word)).length;
  const rank = ({ heading, pageTitle }: Section) => 2 * countIn(heading) + countIn(pageTitle);
  return sections
    .filter(({ pageTitle, heading, text }) => countIn(`${pageTitle} ${heading} ${text}`) === words.length)
    .toSorted((a, b) => rank(b) - rank(a))
    .map((section) => ({ ...section, excerpt: excerptOf(section.text, words) }));
}

function excerptOf(text: string, words: string[]): string {
  const found = words.map((word) => text.toLowerCase().indexOf(word)).find((index) => index >= 0) ?? 0;
  const start = found <= EXCERPT.before ? 0 : text.lastIndexOf(" ", found - EXCERPT.before) + 1;
  const end = start + EXCERPT.length;
  return `${start > 0 ? "…" : ""}${text.slice(start, end)}${end < text.length ? "…" : ""}`;
}
