// Renders the three HTML tags that Markdown has no syntax for: line break, subscript and superscript.
import type { Element, ElementContent, Root, RootContent } from "hast";

/** A tag in the source is a node of a type that `hast` itself does not declare. */
const tagOf = (node: RootContent | undefined) =>
  node && (node.type as string) === "raw" && "value" in node ? node.value.toLowerCase() : "";

const element = (tagName: string, children: ElementContent[]): Element => ({
  type: "element",
  tagName,
  properties: {},
  children,
});

/** Bounds the search for a closing tag. No real subscript or exponent has more nodes. */
const MAX_NODES = 8;

function convert(parent: Root | Element) {
  const nodes = parent.children;
  for (const [at, node] of nodes.entries()) {
    if (node.type === "element") convert(node);
    if (/^<br ?\/?>$/.test(tagOf(node))) nodes[at] = element("br", []);
    const name = /^<(su[bp])>$/.exec(tagOf(node))?.[1];
    if (name === undefined) continue;
    const following = nodes.slice(at + 1, at + 1 + MAX_NODES).filter((rootContent) => rootContent.type !== "doctype");
    const end = following.findIndex((sibling) => tagOf(sibling) === `</${name}>`);
    if (end >= 0) nodes.splice(at, end + 2, element(name, following.slice(0, end)));
  }
}

/** A rehype plugin. A tag with attributes, like any other HTML, stays text. */
export const rehypeTags = () => (tree: Root) => {
  convert(tree);
  // A block of HTML is set apart like a paragraph.
  tree.children = tree.children.map((node) => (node.type !== "doctype" && tagOf(node) ? element("p", [node]) : node));
};
