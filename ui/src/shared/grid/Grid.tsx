// A table of any size. Only the rows and columns in view are read and drawn.
import { useEffect, useEffectEvent, useId, useLayoutEffect, useMemo, useState, type ReactNode } from "react";
import type { Column } from "@/shared/api/bindings";
import { Callout } from "@/shared/design/Callout";
import { Spinner } from "@/shared/design/Spinner";
import { clamp, HEAD_PX, layOutColumns, ROW_PX, scrollTopOf, scrollRangeOf, widthOf } from "./geometry";
import "./grid.css";
import { strings } from "./strings";
import { usePages, type ReadRows } from "./usePages";
import { useSelection } from "./useSelection";
import { useScrolling, useSize } from "./useViewport";

const MISSING = new Set(["NaN", "nan", "NaT", "None", "<NA>", "NA", "null"]);

/** The first row in view, and how many pixels are scrolled away to the left. */
export interface GridPlace {
  top: number;
  left: number;
}

interface Props {
  label: string;
  /** Keep it stable: a new function reloads the table, at the same scroll position. */
  read: ReadRows;
  /** Draws each column's heading in place of its name and type. */
  heading?: { height: number; draw: (column: Column, index: number) => ReactNode };
  /** The view goes back to the top, and nothing is selected, whenever this changes. */
  order?: string;
  initialPlace?: GridPlace;
  onMove?: (place: GridPlace) => void;
}

export function Grid({ label, read, heading, order, initialPlace, onMove }: Props) {
  const [box, setBox] = useState<HTMLDivElement | null>(null);
  const [top, setTop] = useState(initialPlace?.top ?? 0);
  const { width, height } = useSize(box);
  const { sample, rows, counted, failure, isOutdated, retry, row } = usePages(read, Math.floor(top), height / ROW_PX);
  const headPx = heading?.height ?? HEAD_PX;
  const scrollRange = scrollRangeOf(rows, height, headPx);
  const { left, onScroll, onKeyDown } = useScrolling(box, scrollRange, setTop, initialPlace?.left);
  const columns = useMemo(() => (sample ? layOutColumns(sample) : []), [sample]);
  const gutter = widthOf(rows.toLocaleString().length);
  const selection = useSelection({ read, rows: counted ? rows : Infinity, columns }, reveal);
  const activeId = useId();
  const [shownOrder, setShownOrder] = useState(order);
  // A place that was kept may lie beyond the rows that are known so far.
  if (counted && height > 0 && top > scrollRange.lastTop) setTop(scrollRange.lastTop);
  if (order !== shownOrder) {
    setShownOrder(order);
    setTop(0);
    selection.clear();
  }

  function reveal(row: number, index: number) {
    setTop((top) => clamp(top, row - scrollRange.visibleRows + 1, row));
    const column = columns[index];
    if (column) box?.scrollTo({ left: clamp(left, gutter + column.left + column.width - width, column.left) });
  }

  const scrollTop = scrollTopOf(Math.min(top, scrollRange.lastTop), scrollRange);
  const isLaidOut = sample !== undefined && height > 0;
  useLayoutEffect(() => {
    if (box && isLaidOut && Math.abs(box.scrollTop - scrollTop) >= 1) box.scrollTo({ top: scrollTop });
  }, [box, isLaidOut, scrollTop]);
  const restoreLeft = useEffectEvent(() => box?.scrollTo({ left }));
  useLayoutEffect(() => {
    if (isLaidOut) restoreLeft();
  }, [isLaidOut]);
  useEffect(() => {
    onMove?.({ top, left });
  }, [onMove, top, left]);

  const first = Math.floor(Math.min(top, scrollRange.lastTop));
  const lines = Array.from(
    { length: clamp(rows - first, 0, scrollRange.visibleRows + 1) },
    (_, offset) => first + offset,
  );
  const inView = columns.filter((column) => column.left + column.width > left && column.left < left + width);
  const viewport = {
    page: scrollRange.visibleRows,
    reachableRows: rows,
    firstVisible: [first, inView[0]?.index ?? 0] as [number, number],
  };
  const [activeRow, activeColumn] = selection.range?.to ?? [];
  const isActiveDrawn = lines.some((at) => at === activeRow) && inView.some(({ index }) => index === activeColumn);
  const columnProps = (column: (typeof columns)[number]) => ({
    "aria-colindex": column.index + 2,
    "data-type": column.type,
    style: { left: gutter + column.left - left, width: column.width },
  });
  const extent = {
    width: columns.reduce((sum, column) => sum + column.width, gutter),
    height: `calc(100% + ${scrollRange.pixels}px)`,
  };
  const isWaiting = (!sample || isOutdated) && failure === undefined;
  const retryButton = (
    <button className="button small" onClick={retry}>
      {strings.tryAgain}
    </button>
  );

  return (
    <div className="grid" data-blank={!sample} data-outdated={isOutdated}>
      <div
        ref={setBox}
        className="grid-box"
        tabIndex={0}
        role="group"
        aria-label={label}
        aria-activedescendant={isActiveDrawn ? activeId : undefined}
        onScroll={onScroll}
        onKeyDown={(event) => selection.onKeyDown(event, viewport) || onKeyDown(event)}
      >
        <div className="grid-extent" style={extent}>
          <div
            className="grid-view"
            role="table"
            aria-label={label}
            aria-busy={isOutdated}
            aria-rowcount={counted ? rows + 1 : -1}
            aria-colcount={columns.length + 1}
            style={{ width, height }}
          >
            <div role="row" className="grid-head" aria-rowindex={1} style={{ height: headPx }}>
              <div
                role="columnheader"
                className="grid-gutter"
                style={{ width: gutter }}
                {...selection.cellProps(null, null)}
              />
              {inView.map((column) => (
                <div
                  key={column.index}
                  role="columnheader"
                  title={column.name}
                  {...columnProps(column)}
                  {...selection.cellProps(null, column.index)}
                >
                  {heading?.draw(column, column.index) ?? (
                    <>
                      {column.name || " "}
                      <small>{strings.types[column.type]}</small>
                    </>
                  )}
                </div>
              ))}
            </div>
            {lines.map((at) => (
              <div key={at} role="row" aria-rowindex={at + 2} style={{ height: ROW_PX }}>
                <div
                  role="rowheader"
                  className="grid-gutter"
                  style={{ width: gutter }}
                  {...selection.cellProps(at, null)}
                >
                  {(at + 1).toLocaleString()}
                </div>
                {inView.map((column) => {
                  const text = row(at)?.[column.index] ?? "";
                  return (
                    <div
                      key={column.index}
                      id={at === activeRow && column.index === activeColumn ? activeId : undefined}
                      role="cell"
                      title={text}
                      data-missing={MISSING.has(text)}
                      data-selected={selection.has(at, column.index)}
                      {...columnProps(column)}
                      {...selection.cellProps(at, column.index)}
                    >
                      {text}
                    </div>
                  );
                })}
              </div>
            ))}
            {counted && rows === 0 && <p className="hint grid-empty">{strings.noRows}</p>}
          </div>
        </div>
      </div>
      {failure !== undefined && (
        <Callout tone="error" action={retryButton}>
          {failure}
        </Callout>
      )}
      <footer className="hint">
        {isWaiting && <Spinner label={strings.loading} />}
        <span className="spacer truncate" title={sample?.notes.join("\n")}>
          {sample && isWaiting && strings.updating}
          {sample &&
            !isOutdated &&
            [strings.size(counted ? rows : null, columns.length), sample.notes.join(" ")].filter(Boolean).join(" · ")}
        </span>
        {selection.range && (
          <button className="link-button" onClick={selection.copy}>
            {selection.copied ? strings.copied : strings.copy}
          </button>
        )}
        {scrollRange.lastTop > 0 && (
          <input
            className="input"
            inputMode="numeric"
            aria-label={strings.goTo}
            placeholder={strings.goTo}
            onChange={({ target }) =>
              setTop(clamp(Number(target.value.replace(/\D/g, "")) - 1, 0, scrollRange.lastTop))
            }
          />
        )}
      </footer>
    </div>
  );
}
