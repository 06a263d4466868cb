// Shortens and colours a traceback that came without colours, so that the eye finds the user's own lines and the error.

const BOLD = 1;
const DIM = 2;
const UNDERLINE = 4;
const RED = 31;
const CYAN = 36;
const paint = (style: number | string, text: string) => `\x1b[${style}m${text}\x1b[0m`;

/** A frame of Python's in an installed package, the standard library or compiled code, with its lines of source. */
const LIBRARY_FRAME =
  /^ {2}File "(?:<frozen .*|.*[\\/](?:(?:site|dist)-packages|lib[\\/]python[\d.]+|Lib)[\\/].*|.*\.px[id]|.*\.pyx)", line .*\n(?: {4}.*\n)*/gm;

export const joined = (traceback: string[]) => traceback.map((part) => part.replace(/\n$/, "")).join("\n");

export const countLibraryFrames = (text: string) => text.match(LIBRARY_FRAME)?.length ?? 0;
export const withoutLibraryFrames = (text: string) => text.replace(LIBRARY_FRAME, "");

/** Carets lose their place when the line above them wraps, so what they point at is underlined instead. */
function underline(pair: string, source: string, indent: string, carets: string) {
  const start = indent.length;
  const end = indent.length + carets.length;
  if (end > source.length || /[^ -~]/.test(source)) return pair;
  return source.slice(0, start) + paint(`${RED};${UNDERLINE}`, source.slice(start, end)) + source.slice(end);
}

export function coloured(ename: string, text: string): string {
  if (text.includes("\x1b[")) return text;
  return text
    .replace(/^( {4}.*)\n( +)([~^]+)$/gm, underline)
    .split("\n")
    .map((line) => {
      if (line.startsWith("Traceback (")) return paint(DIM, line);
      if (/^\s+File "/.test(line)) return paint(line.includes('"<cell ') ? CYAN : DIM, line);
      if (/^\s+[~^]+$/.test(line)) return paint(RED, line);
      return line.startsWith(`${ename}:`) ? paint(BOLD, line) : line;
    })
    .join("\n");
}
