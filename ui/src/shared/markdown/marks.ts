// Wraps given ranges of the source in elements. It works on the parsed tree, so it cannot change how text is parsed.
import type { Element, ElementContent, Root, RootContent, Text } from "hast";

/** In UTF-16 units of the source. */
export interface Mark {
  start: number;
  text: string;
}

type Numbered = Mark & { index: number };

/** A rehype plugin. Each `mark` element lists in `data-marks` the indices of the marks that it holds. */
export function rehypeMarks({ source, marks }: { source: string; marks: Mark[] }) {
  const all = marks.map((mark, index) => ({ ...mark, index })).toSorted((a, b) => a.start - b.start);

  function walk(node: ElementContent): ElementContent[] {
    const { start, end } = node.position ?? {};
    const from = start?.offset ?? 0;
    const to = end?.offset ?? Infinity;
    const inside = all.filter((mark) => mark.start >= from && mark.start < to);
    if (inside.length === 0 || (node.type !== "text" && node.type !== "element")) return [node];
    if (node.type === "text") return node.position ? split(node, source.slice(from, to), from, inside) : [node];
    // Maths, code and links are marked whole.
    if (node.position && ["code", "pre", "a"].includes(node.tagName)) return [wrap(node, inside)];
    return [{ ...node, children: node.children.flatMap((child) => walk(child)) }];
  }

  return (tree: Root) => {
    tree.children = tree.children.flatMap((child): RootContent[] => (child.type === "element" ? walk(child) : [child]));
  };
}

const wrap = (child: ElementContent, marks: Numbered[]): Element => ({
  type: "element",
  tagName: "mark",
  properties: { "data-marks": marks.map((mark) => mark.index).join(" ") },
  children: [child],
});

/** Escapes, entities and indents shift the text from its source, so a mark is located by counting equal substrings. */
function split({ value }: Text, source: string, offset: number, marks: Numbered[]): ElementContent[] {
  const pieces: ElementContent[] = [];
  let done = 0;
  for (const mark of marks) {
    const at = mark.start - offset;
    const written = source.slice(at, at + mark.text.length);
    const shown = value.includes(written) ? written : (/^[^\\&\n]+/.exec(written)?.[0] ?? written);
    let found = -1;
    for (
      let occurrence = source.indexOf(shown);
      occurrence >= 0 && occurrence <= at;
      occurrence = source.indexOf(shown, occurrence + 1)
    ) {
      found = value.indexOf(shown, found + 1);
      if (found < 0) break;
    }
    if (found < done) continue;
    pieces.push({ type: "text", value: value.slice(done, found) }, wrap({ type: "text", value: shown }, [mark]));
    done = found + shown.length;
  }
  return [...pieces, { type: "text", value: value.slice(done) }];
}
