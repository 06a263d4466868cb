// A data frame, rendered in the app's own style.
import { useState } from "react";
import type { PlainTable, TableCell } from "./plainTable";
import { strings } from "./strings";

const ROWS_PER_PAGE = 100;
const MISSING = new Set(["NaN", "NaT", "None", "<NA>", "NA", "null", "..."]);

export function Table({ table: { head, body, note } }: { table: PlainTable }) {
  const [count, setCount] = useState(ROWS_PER_PAGE);
  return (
    <div>
      <div className="data-table frame" tabIndex={0} role="group" aria-label={strings.table}>
        <table>
          <thead>{head.map(row)}</thead>
          <tbody>{body.slice(0, count).map(row)}</tbody>
        </table>
      </div>
      {body.length > count && (
        <button className="link-button" onClick={() => setCount(count * 4)}>
          {strings.moreRows(body.length - count)}
        </button>
      )}
      {note && <p className="hint">{note}</p>}
    </div>
  );
}

function row(cells: TableCell[], key: number) {
  return (
    <tr key={key}>
      {cells.map(({ text, header, colSpan, rowSpan }, index) => {
        const Tag = header ? "th" : "td";
        return (
          <Tag key={index} colSpan={colSpan} rowSpan={rowSpan} className={MISSING.has(text) ? "missing" : undefined}>
            {text}
          </Tag>
        );
      })}
    </tr>
  );
}
