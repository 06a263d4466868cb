// A table file in the grid, with its sheets, search, sorting, filters and summaries.
import { ArrowDown, ArrowUp, ChartColumn, SlidersHorizontal, X } from "lucide-react";
import { useState } from "react";
import { call } from "@/shared/api/backend";
import type { Column } from "@/shared/api/bindings";
import { HORIZONTAL_KEYS, arrowKeyNavigation } from "@/shared/design/arrows";
import { Callout } from "@/shared/design/Callout";
import { IconButton } from "@/shared/design/IconButton";
import { Spinner } from "@/shared/design/Spinner";
import { Grid } from "@/shared/grid/Grid";
import { strings as grid } from "@/shared/grid/strings";
import { isCurrent, type Source, type ViewProps } from "../contents";
import { lazyViewer } from "../lazyViewer";
import { Loaded, useLoaded } from "../Loaded";
import { ViewerTools } from "../ViewerTools";
import { ColumnPanel } from "./ColumnPanel";
import { Histogram } from "./Histogram";
import { ReadingPanel } from "./ReadingPanel";
import { strings } from "./strings";
import "./table.css";
import { useTable } from "./useTable";

const HEADING_PX = 64;
const TextView = lazyViewer(async () => (await import("../text/TextView")).TextView);

/** Only the file on disk can be read as a table. */
export const TableView = ({ source }: ViewProps) => (
  <Loaded input={source} load={isCurrent}>
    {(current) =>
      current ? (
        <FileTable source={source} />
      ) : (
        <>
          <Callout tone="info">{strings.olderText}</Callout>
          <TextView source={source} />
        </>
      )
    }
  </Loaded>
);

async function summarise(file: { source: Source; sheet?: string } | null) {
  if (!file) return undefined;
  return call("summarise_table", { session_id: file.source.sessionId, path: file.source.path, sheet: file.sheet });
}

function FileTable({ source }: ViewProps) {
  const view = useTable(source);
  const { file, table, failed, query, typed, setTyped, change, showSheet, correct } = view;
  // The first rows do not wait behind the summary.
  const summary = useLoaded(table ? file : null, summarise);
  const [chosen, setChosen] = useState<number | null>(null);
  const [correcting, setCorrecting] = useState(false);
  const { sort, filters } = query;
  const sheet = query.sheet ?? table?.reading?.sheet ?? table?.sheets[0];

  function heading({ name, type }: Column, column: number) {
    const descending = sort?.column === column ? sort.descending : undefined;
    const next = descending ? undefined : { column, descending: descending === false };
    return (
      <>
        <button className="table-name" title={strings.sortBy(name)} onClick={() => change({ sort: next })}>
          <span className="truncate">{name}</span>
          {descending !== undefined && view.isSorted && (descending ? <ArrowDown /> : <ArrowUp />)}
          {descending !== undefined && !view.isSorted && !failed && <Spinner label={strings.sorting} />}
        </button>
        <small>{grid.types[type]}</small>
        <button className="table-glance" title={strings.summarise(name)} onClick={() => setChosen(column)}>
          <Histogram bars={summary.value?.columns[column]?.histogram ?? []} />
        </button>
      </>
    );
  }

  return (
    <>
      <ViewerTools>
        <input
          className="input"
          type="search"
          aria-label={strings.search}
          placeholder={strings.search}
          value={typed}
          onChange={({ target }) => setTyped(target.value)}
        />
        <IconButton
          icon={ChartColumn}
          label={strings.columns}
          aria-expanded={chosen !== null}
          onClick={() => setChosen(chosen === null ? 0 : null)}
        />
        <IconButton
          icon={SlidersHorizontal}
          label={strings.reading}
          aria-expanded={correcting || failed}
          onClick={() => setCorrecting(!correcting)}
        />
      </ViewerTools>
      {(correcting || failed) && (
        <ReadingPanel
          source={source}
          table={failed ? undefined : table}
          sheet={sheet}
          onCorrect={(reading) => {
            setCorrecting(true);
            return correct(reading);
          }}
        />
      )}
      {table && chosen !== null && (
        <ColumnPanel
          columns={table.columns}
          index={Math.min(chosen, table.columns.length - 1)}
          summary={summary}
          onChoose={setChosen}
          onFilter={(filter) => change({ filters: [...filters, filter] })}
        />
      )}
      {filters.length > 0 && (
        <div className="table-filters">
          {filters.map((filter, index) => {
            const words = strings.describe(table?.columns[filter.column]?.name ?? "", filter);
            const remove = () => change({ filters: filters.toSpliced(index, 1) });
            return (
              <button key={index} className="chip" title={strings.removeFilter(words)} onClick={remove}>
                <span className="truncate">{words}</span>
                <X />
              </button>
            );
          })}
        </div>
      )}
      <Grid
        key={`${query.sheet} ${file.corrections}`}
        label={source.path}
        read={view.read}
        order={view.order}
        initialPlace={view.initialPlace}
        onMove={view.remember}
        heading={{ height: HEADING_PX, draw: heading }}
      />
      {table && table.sheets.length > 1 && (
        <div
          className="table-sheets"
          role="tablist"
          aria-label={strings.sheet}
          onKeyDown={arrowKeyNavigation("button", HORIZONTAL_KEYS)}
        >
          {table.sheets.map((name) => (
            <button key={name} role="tab" aria-selected={name === sheet} onClick={() => showSheet(name)}>
              {name}
            </button>
          ))}
        </div>
      )}
    </>
  );
}
