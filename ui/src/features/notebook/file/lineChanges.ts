// Which lines of a cell were removed and added between two versions.

export interface LineChange {
  type: "same" | "removed" | "added";
  text: string;
}

/** With more pairs of lines than this to compare, all that differs counts as replaced. */
const MAX_PAIRS = 4_000_000;

const linesOf = (text: string | null) => (text === null || text === "" ? [] : text.split(/\r?\n/));
const asType = (type: LineChange["type"], lines: string[]) => lines.map((text): LineChange => ({ type, text }));

/** Null stands for a cell that does not exist on that side. */
export function lineChanges(oldText: string | null, newText: string | null): LineChange[] {
  const old = linesOf(oldText);
  const now = linesOf(newText);
  const shorter = Math.min(old.length, now.length);
  let head = 0;
  while (head < shorter && old[head] === now[head]) head++;
  let tail = 0;
  while (tail < shorter - head && old.at(-1 - tail) === now.at(-1 - tail)) tail++;
  return [
    ...asType("same", old.slice(0, head)),
    ...align(old.slice(head, old.length - tail), now.slice(head, now.length - tail)),
    ...asType("same", old.slice(old.length - tail)),
  ];
}

/** Keeps a longest common subsequence. */
function align(old: string[], now: string[]): LineChange[] {
  if (old.length * now.length > MAX_PAIRS) return [...asType("removed", old), ...asType("added", now)];
  const width = now.length + 1;
  const lengths = new Uint32Array((old.length + 1) * width);
  const commonFrom = (i: number, j: number) => lengths[i * width + j] ?? 0;
  for (let i = old.length - 1; i >= 0; i--) {
    for (let j = now.length - 1; j >= 0; j--) {
      lengths[i * width + j] =
        old[i] === now[j] ? commonFrom(i + 1, j + 1) + 1 : Math.max(commonFrom(i + 1, j), commonFrom(i, j + 1));
    }
  }

  const changes: LineChange[] = [];
  let i = 0;
  let j = 0;
  while (i < old.length && j < now.length) {
    if (old[i] === now[j]) {
      changes.push({ type: "same", text: old[i++] ?? "" });
      j++;
    } else if (commonFrom(i + 1, j) >= commonFrom(i, j + 1)) {
      changes.push({ type: "removed", text: old[i++] ?? "" });
    } else {
      changes.push({ type: "added", text: now[j++] ?? "" });
    }
  }
  return [...changes, ...asType("removed", old.slice(i)), ...asType("added", now.slice(j))];
}
