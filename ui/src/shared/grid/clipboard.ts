// Copies cells as text and as HTML, for spreadsheets. Neither form may turn a value into a formula.

const NUMBER = /^[+-]?(?:\d[\d.,]*|[.,]\d+)(?:e[+-]?\d+)?%?$/i;
/** A spreadsheet would drop a leading zero, and keeps only 15 digits. */
const LOSSY_NUMBER = /^[+-]?(?:0\d|\d{16,}$)/;

/** Escapes text that a spreadsheet would run as a formula. A lone sign, such as a DNA strand's, is left alone. */
const escapeFormula = (text: string) =>
  /^\s*(?:=|[+\-@][^])/.test(text) && !NUMBER.test(text.trim()) ? `'${text}` : text;

const field = (text: string) => (/[\t\r\n"]/.test(text) ? `"${text.replaceAll('"', '""')}"` : text);

export const asText = (rows: string[][]) => rows.map((row) => row.map(escapeFormula).map(field).join("\t")).join("\n");

/** Marks a cell as text for Excel and for LibreOffice, so that `007` and `SEPT2` arrive as they are. */
const AS_TEXT = String.raw` x:str sdnum="1033;0;@" style="mso-number-format:'\@'"`;

function cell(text: string) {
  const escaped = escapeFormula(text).replaceAll("&", "&amp;").replaceAll("<", "&lt;").replaceAll("\n", "<br>");
  return `<td${NUMBER.test(text) && !LOSSY_NUMBER.test(text) ? "" : AS_TEXT}>${escaped}</td>`;
}

export const asHtml = (rows: string[][]) =>
  `<meta charset="utf-8"><table>${rows.map((row) => `<tr>${row.map(cell).join("")}</tr>`).join("")}</table>`;

/** Takes a promise of the rows, since WebKit allows a clipboard write only during a key press or a click. */
export async function copyRows(rows: Promise<string[][]>) {
  const form = (type: string, write: (rows: string[][]) => string) => ({
    [type]: rows.then((rows) => new Blob([write(rows)], { type })),
  });
  const item = new ClipboardItem({ ...form("text/plain", asText), ...form("text/html", asHtml) });
  // If reading the rows failed, throw that error, which is more informative than the clipboard's.
  await navigator.clipboard.write([item]).finally(() => rows);
}
