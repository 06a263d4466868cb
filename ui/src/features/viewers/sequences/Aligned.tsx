// An alignment, under a ruler and its consensus.
import { useMemo } from "react";
import { LETTER_PX, Letters, Lines, useLinesBox } from "./Lines";
import { consensusAt, type Sequence } from "./parse";
import { strings } from "./strings";

const NAME_PX = 140;
const HEAD_PX = 48;

export function Aligned({ records, columns }: { records: Sequence[]; columns: number }) {
  const frame = useLinesBox();
  return (
    <Lines {...frame} count={records.length} headPx={HEAD_PX} extent={NAME_PX + (columns + 2) * LETTER_PX}>
      {(lines, left) => {
        const from = Math.floor(Math.max(left, 0) / LETTER_PX);
        const to = Math.min(from + Math.ceil((frame.width - NAME_PX) / LETTER_PX), columns);
        return (
          <>
            <Head records={records} from={from} to={to} />
            {lines.map((line) => (
              <div key={line} className="sequence-line">
                <Name name={records[line]?.name} />
                <Letters letters={records[line]?.letters.slice(from, to) ?? ""} />
              </div>
            ))}
          </>
        );
      }}
    </Lines>
  );
}

const Name = ({ name }: { name?: string }) => (
  <span className="sequence-name truncate" title={name} style={{ width: NAME_PX }}>
    {name}
  </span>
);

function Head({ records, from, to }: { records: Sequence[]; from: number; to: number }) {
  const consensus = useMemo(
    () => Array.from({ length: Math.max(to - from, 0) }, (_, offset) => consensusAt(records, from + offset)),
    [records, from, to],
  );
  return (
    <div className="sequence-head" style={{ height: HEAD_PX }}>
      <div className="sequence-line sequence-ruler">
        <Name />
        {consensus.map((_, offset) => (
          <i key={offset}>{(from + offset + 1) % 10 === 0 && from + offset + 1}</i>
        ))}
      </div>
      <div className="sequence-line sequence-consensus">
        <Name name={strings.consensus} />
        {consensus.map(([letter, share], offset) => (
          <i
            key={offset}
            title={`${from + offset + 1}: ${letter}, ${Math.round(share * 100)}%`}
            style={{ backgroundSize: `100% ${share * 100}%` }}
          >
            {letter}
          </i>
        ))}
      </div>
    </div>
  );
}
