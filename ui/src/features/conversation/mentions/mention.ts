// Finds the `@path` that is being typed, suggests files for it, and inserts the chosen one.
import type { FileEntry } from "@/shared/api/bindings";

export interface Mention {
  /** The position of the `@`. */
  start: number;
  end: number;
  /** Empty for the top of the workspace. */
  folder: string;
  name: string;
}

const PATH_CHARS = 1024;
const MAX_SUGGESTIONS = 50;
/**
 * Skips an `@` after a word, as in e-mail or R's `object@slot`, except in Chinese, Japanese and Thai, which use no
 * spaces.
 */
const TYPED = /(?<![\w.+%/@\u00c0-\u0dff-])@(?:"(?<quoted>[^"\n]*)|(?<bare>[^\s"@]*))$/;

export function mentionAt(text: string, caret: number): Mention | null {
  const found = TYPED.exec(text.slice(Math.max(caret - PATH_CHARS, 0), caret));
  if (!found) return null;
  const quoted = found.groups?.quoted;
  const path = quoted ?? found.groups?.bare ?? "";
  const rest = (quoted === undefined ? /^[\w./-]*/ : /^[^"@\n]*"/).exec(text.slice(caret, caret + PATH_CHARS));
  const slash = path.lastIndexOf("/");
  const start = caret - found[0].length;
  const end = caret + (rest?.[0].length ?? 0);
  return { start, end, folder: path.slice(0, Math.max(slash, 0)), name: path.slice(slash + 1) };
}

const normalise = (text: string) => text.normalize().toLowerCase();

/** Prefix matches come first. Hidden files are suggested only once a dot is typed. */
export function suggestionsFor(typed: string, entries: FileEntry[]): FileEntry[] {
  const named = entries
    .map((entry) => ({ entry, name: normalise(entry.path.slice(entry.path.lastIndexOf("/") + 1)) }))
    .filter(({ name }) => name.includes(normalise(typed)) && (typed.startsWith(".") || !name.startsWith(".")));
  function rank(name: string) {
    if (name === normalise(typed)) return 0;
    return name.startsWith(normalise(typed)) ? 1 : 2;
  }
  const sorted = named.toSorted((a, b) => rank(a.name) - rank(b.name));
  return sorted.slice(0, MAX_SUGGESTIONS).map(({ entry }) => entry);
}

const quoteFor = (path: string) => (/[\s@]/.test(path) ? '"' : "");

/** Appends a mention of `path` to the text. */
export const withMention = (text: string, path: string) =>
  `${text}${/\S$/.test(text) ? " " : ""}@${quoteFor(path)}${path}${quoteFor(path)} `;

/** Inserts the chosen entry. After a folder the mention stays open, so that its contents are suggested next. */
export function insertMention(text: string, { start, end }: Mention, { path, is_dir }: FileEntry) {
  const quote = quoteFor(path);
  const before = `${text.slice(0, start)}@${quote}${path}${is_dir ? "/" : `${quote} `}`;
  return { text: before + (is_dir ? text.slice(end) : text.slice(end).replace(/^ /, "")), caret: before.length };
}
