// The pages of `docs`, which are bundled so that the manual needs no network.
import { sectionsOf } from "./sections";

const FILES = import.meta.glob<string>("../../../../docs/*.md", { query: "?raw", import: "default", eager: true });

export const CONTENTS_PAGE = "README.md";

const TEXTS = new Map(Object.entries(FILES).map(([path, text]) => [path.slice(path.lastIndexOf("/") + 1), text]));

export const SECTIONS = [...TEXTS].flatMap(([page, text]) => sectionsOf(page, text));

/** A link to another page becomes `#page.md#anchor`. No page has such an anchor, so the manual is asked to follow it. */
export function markdownOf(page: string): string {
  return (TEXTS.get(page) ?? "").replace(/\]\(([\w-]+\.md)(?=[#)])/g, (link, name: string) =>
    TEXTS.has(name) ? `](#${name}` : link,
  );
}
