// Colours a traceback that came without colours, so that the eye finds the user's own lines and the error.

const [BOLD, DIM, RED, CYAN] = [1, 2, 31, 36];
const paint = (colour: number, line: string) => `\x1b[${colour}m${line}\x1b[0m`;

export function tracebackText(ename: string, traceback: string[]): string {
  const text = traceback.map((part) => part.replace(/\n$/, "")).join("\n");
  if (text.includes("\x1b[")) return text;
  return text
    .split("\n")
    .map((line) => {
      if (line.startsWith("Traceback (")) return paint(DIM, line);
      if (/^\s+File "/.test(line)) return paint(line.includes('"<cell ') ? CYAN : DIM, line);
      if (/^\s+[~^]+$/.test(line)) return paint(RED, line);
      return line.startsWith(`${ename}:`) ? paint(BOLD, line) : line;
    })
    .join("\n");
}
