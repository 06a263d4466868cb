// Reads HTML that is only a table, such as a data frame's, into plain data. Nothing of the markup is kept.

export interface TableCell {
  text: string;
  header: boolean;
  colSpan: number;
  rowSpan: number;
}

export interface PlainTable {
  head: TableCell[][];
  body: TableCell[][];
  /** Such as "344 rows × 8 columns". */
  note: string;
}

const ALLOWED = new Set(["div", "p", "small", "style", "table", "caption", "thead", "tbody", "tr", "th", "td"]);

/** Null if the HTML holds more than one plain table, or has styles of its own. */
export function readPlainTable(html: string): PlainTable | null {
  if (!html.includes("<table")) return null;
  const page = new DOMParser().parseFromString(html, "text/html");
  const [table, ...others] = page.querySelectorAll("table");
  if (!table || others.length > 0) return null;
  if ([...page.querySelectorAll("head *, body *")].some((element) => !ALLOWED.has(element.localName))) return null;
  if (!table.classList.contains("dataframe") && page.querySelector("style, [style]")) return null;

  const rows = (selector: string) =>
    [...table.querySelectorAll(selector)].map((row) => [...row.children].map(readCell));
  const head = rows("thead > tr");
  const body = rows("tbody > tr");
  for (const part of page.querySelectorAll("style, thead, tbody")) part.remove();
  return { head, body, note: page.body.textContent.trim() };
}

function readCell(cell: Element): TableCell {
  const span = (name: string) => Math.max(1, Number(cell.getAttribute(name)) || 1);
  return {
    text: cell.textContent.trim(),
    header: cell.localName === "th",
    colSpan: span("colspan"),
    rowSpan: span("rowspan"),
  };
}
