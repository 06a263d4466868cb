// One column's summary, and a form that filters by it.
import { X } from "lucide-react";
import { useState } from "react";
import type { Column, ColumnSummary, Filter, FilterTest, TableSummary } from "@/shared/api/bindings";
import { IconButton } from "@/shared/design/IconButton";
import { Spinner } from "@/shared/design/Spinner";
import { Histogram } from "./Histogram";
import { strings } from "./strings";

const MAX_VALUES = 6;

interface Props {
  columns: Column[];
  index: number;
  summary: { value?: TableSummary; failure?: string };
  onChoose: (index: number | null) => void;
  onFilter: (filter: Filter) => void;
}

export function ColumnPanel({ columns, index, summary: { value: all, failure }, onChoose, onFilter }: Props) {
  const type = columns[index]?.type;
  const ranged = type !== "text" && type !== "boolean";
  const summary = all?.columns[index];
  return (
    <section className="table-panel" aria-label={strings.columns}>
      <div className="table-line">
        <select
          className="input"
          aria-label={strings.column}
          value={index}
          onChange={({ target }) => onChoose(Number(target.value))}
        >
          {columns.map(({ name }, index) => (
            <option key={index} value={index}>
              {name}
            </option>
          ))}
        </select>
        <FilterForm key={index} ranged={ranged} onFilter={(test, value) => onFilter({ column: index, test, value })} />
        <IconButton icon={X} label={strings.close} onClick={() => onChoose(null)} />
      </div>
      {summary && <Summary summary={summary} ranged={ranged} />}
      <p className="hint">
        {all ? strings.basis(all.rows, all.is_whole) : (failure ?? <Spinner label={strings.summarising} />)}
      </p>
    </section>
  );
}

function FilterForm({ ranged, onFilter }: { ranged: boolean; onFilter: (test: FilterTest, value: string) => void }) {
  const [test, setTest] = useState<FilterTest>(ranged ? "at_least" : "contains");
  const [value, setValue] = useState("");
  const needsValue = test !== "missing" && test !== "present";
  return (
    <form
      className="table-line"
      onSubmit={(event) => {
        event.preventDefault();
        onFilter(test, needsValue ? value : "");
        setValue("");
      }}
    >
      <select
        className="input"
        aria-label={strings.test}
        value={test}
        onChange={({ target }) => setTest(target.value as FilterTest)}
      >
        {Object.entries(strings.tests).map(([test, words]) => (
          <option key={test} value={test}>
            {words}
          </option>
        ))}
      </select>
      <input
        className="input"
        aria-label={strings.value}
        placeholder={strings.value}
        disabled={!needsValue}
        value={value}
        onChange={({ target }) => setValue(target.value)}
      />
      <button className="button small" disabled={needsValue && !value}>
        {strings.filter}
      </button>
    </form>
  );
}

function format(fact: string | number, whole: boolean) {
  if (typeof fact === "string") return fact;
  return whole ? fact.toLocaleString() : String(Number(fact.toPrecision(6)));
}

function Summary({ summary, ranged }: { summary: ColumnSummary; ranged: boolean }) {
  const bars = summary.histogram;
  const max = Math.max(...bars.map(({ count }) => count), 1);
  return (
    <div className="table-summary">
      <dl>
        {(["missing", "distinct", "min", "max", "mean", "sd"] as const).map((key) => {
          const fact = summary[key];
          const text = fact === null ? null : format(fact, key === "missing" || key === "distinct");
          return (
            text !== null && (
              <div key={key}>
                <dt>{strings.facts[key]}</dt>
                <dd className="truncate" title={text}>
                  {text}
                </dd>
              </div>
            )
          );
        })}
      </dl>
      {ranged ? (
        <figure>
          <Histogram bars={bars} />
          <figcaption className="hint">
            <span>{summary.min}</span>
            <span>{summary.max}</span>
          </figcaption>
        </figure>
      ) : (
        <ul>
          {bars.slice(0, MAX_VALUES).map(({ label, count }) => (
            <li key={label} title={label} style={{ backgroundSize: `${(count / max) * 100}% 100%` }}>
              <span className="truncate">{label}</span>
              {count.toLocaleString()}
            </li>
          ))}
        </ul>
      )}
    </div>
  );
}
