// The places in a document that `#name` links lead to: its headings, and elements with an `id` or a `name`.
import type { Root } from "hast";
import { elementsOf, textOf } from "../tree";

/** Jupyter and GitHub make different names from one heading, and they agree in their letters and digits. */
const keyOf = (name: string) => name.toLowerCase().replace(/[^\p{L}\p{N}]/gu, "");

/** A rehype plugin. It leaves no `id` or `name`, which could take the place of one of the app's own. */
export const rehypeAnchors = () => (tree: Root) => {
  for (const element of elementsOf(tree)) {
    const { id, name, ...others } = element.properties;
    delete others.ariaDescribedBy;
    const heading = /^h[1-6]$/.test(element.tagName) ? textOf(element) : undefined;
    const keys = [id, name, heading].flatMap((text) => (typeof text === "string" ? [keyOf(text)] : []));
    element.properties = keys.length > 0 ? { ...others, dataAnchor: keys.join(" ") } : others;
  }
};

/** Returns false if `container` has no such anchor. */
export function scrollToAnchor(container: Element | null, name: string): boolean {
  const target = container?.querySelector(`[data-anchor~="${keyOf(name)}"]`);
  if (!target) return false;
  target.parentElement?.closest("details")?.setAttribute("open", "");
  target.scrollIntoView({ block: "start" });
  return true;
}

const NAMED = /<[a-z][^<>]*?\b(?:id|name)\s*=\s*(?:"([^"]*)"|'([^']*)'|([^\s>]+))/gi;
const HEADING = /^ {0,3}#{1,6}[ \t](.*)|^(.+)\r?\n(?:=+|-+)[ \t]*$|<h[1-6][^<>]*>([^]{0,500}?)<\/h[1-6]>/gim;

/** Tells from the source, for a part of a notebook that is not drawn. */
export function hasAnchor(markdown: string, name: string): boolean {
  const key = keyOf(name);
  const prose = markdown.replace(/^```[^]*?^```/gm, "");
  const matches = [...prose.matchAll(NAMED), ...prose.matchAll(HEADING)];
  const names = matches.map((match) => match[1] ?? match[2] ?? match[3] ?? "");
  return key !== "" && names.some((text) => keyOf(text.replace(/<[^<>]*>|\]\([^()]*\)|&\w+;/g, "")) === key);
}
