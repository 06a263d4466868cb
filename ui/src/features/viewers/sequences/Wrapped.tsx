// Sequences one after another, each wrapped to the width of the viewer.
import { useMemo } from "react";
import { CopyButton } from "@/shared/design/CopyButton";
import { LETTER_PX, Letters, Lines, useLinesBox } from "./Lines";
import type { Sequence } from "./parse";
import { strings } from "./strings";

const MARGINS_PX = 100;

/** The last index whose value is at most `line`. */
function indexAt(starts: number[], line: number) {
  let low = 0;
  let high = starts.length - 1;
  while (low < high) {
    const middle = Math.ceil((low + high) / 2);
    if ((starts[middle] ?? 0) <= line) low = middle;
    else high = middle - 1;
  }
  return low;
}

export function Wrapped({ records, nucleic }: { records: Sequence[]; nucleic: boolean }) {
  const frame = useLinesBox();
  const across = Math.max(Math.floor((frame.width - MARGINS_PX) / LETTER_PX / 10), 1) * 10;
  const starts = useMemo(() => {
    const starts = [0];
    for (const { letters } of records) starts.push((starts.at(-1) ?? 0) + 1 + Math.ceil(letters.length / across));
    return starts;
  }, [records, across]);

  function draw(line: number) {
    const index = indexAt(starts, line);
    const { name = "", letters = "", quality } = records[index] ?? {};
    const from = (line - (starts[index] ?? 0) - 1) * across;
    return from < 0 ? (
      <div key={line} className="sequence-line sequence-title">
        <strong className="truncate" title={name}>
          {name}
        </strong>
        <span className="hint">
          {strings.length(letters.match(/[^a-z]/i) ? letters.replace(/[^a-z]/gi, "").length : letters.length, nucleic)}
        </span>
        <CopyButton text={`>${name}\n${letters}\n`} />
      </div>
    ) : (
      <div key={line} className="sequence-line">
        <span className="sequence-position">{(from + 1).toLocaleString()}</span>
        <Letters letters={letters.slice(from, from + across)} quality={quality?.slice(from, from + across)} />
      </div>
    );
  }

  return (
    <Lines {...frame} count={starts.at(-1) ?? 0}>
      {(lines) => lines.map(draw)}
    </Lines>
  );
}
