// The notebook's headings, beside its cells. A click goes to one.
import { useMemo } from "react";
import { useShallow } from "zustand/react/shallow";
import { scrollToEntry, setSelection, useEntries, useSelection } from "@/entities/notebook/store";
import type { Cell } from "@/shared/api/bindings";
import { scrollToAnchor } from "@/shared/markdown/document/anchors";
import { runInBackground } from "@/shared/state/notices";
import { headingsIn, type Heading } from "./headings";
import { strings } from "./strings";

const knownHeadings = new WeakMap<Cell, Heading[]>();

function headingsOf(cell: Cell): Heading[] {
  const headings = knownHeadings.get(cell) ?? headingsIn(cell.code);
  knownHeadings.set(cell, headings);
  return headings;
}

export function Outline({ sessionId }: { sessionId: string }) {
  const notes = useEntries(useShallow(({ entries }) => entries.filter(({ cell }) => cell.kind === "markdown")));
  const items = useMemo(
    () => notes.flatMap((entry) => headingsOf(entry.cell).map((heading, order) => ({ ...heading, entry, order }))),
    [notes],
  );
  const selectedId = useSelection(({ id }) => id);
  const position = useEntries(({ entries }) => entries.find((entry) => entry.entry_id === selectedId)?.position);
  const current = items.findLast(
    ({ entry, order }) =>
      position !== undefined && (entry.position < position || (entry.position === position && order === 0)),
  );
  const topLevel = Math.min(...new Set(items.map((item) => item.level)));

  async function goTo({ entry, order, text }: (typeof items)[number]) {
    await scrollToEntry(sessionId, entry.entry_id);
    const box = document.querySelector<HTMLElement>(`.entry[data-source="${CSS.escape(entry.cell.cell_id)}"]`);
    setSelection(sessionId, { id: entry.entry_id, keepsFocus: true });
    box?.focus({ preventScroll: true });
    if (order > 0) scrollToAnchor(box, text);
  }

  return (
    <nav className="notebook-outline" aria-label={strings.outline.title}>
      {items.length === 0 && <p className="hint">{strings.outline.empty}</p>}
      {items.map((item) => (
        <button
          key={`${item.entry.entry_id} ${item.order}`}
          className="truncate"
          style={{ paddingLeft: 8 + 12 * (item.level - topLevel) }}
          title={item.text}
          data-top={item.level === topLevel}
          aria-current={item === current}
          onClick={() => runInBackground(goTo(item))}
        >
          {item.text}
        </button>
      ))}
    </nav>
  );
}
