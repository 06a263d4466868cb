// The molecules of a SMILES or SDF file, a page of drawings at a time.
import { ChevronLeft, ChevronRight } from "lucide-react";
import { useMemo, useState } from "react";
import { Callout } from "@/shared/design/Callout";
import { IconButton } from "@/shared/design/IconButton";
import { MIB, readTextStart, type Source, type ViewProps } from "../contents";
import { extensionOf } from "../kinds";
import { Loaded } from "../Loaded";
import { strings as shared } from "../strings";
import { ViewerTools } from "../ViewerTools";
import { draw } from "./drawing";
import "./molecules.css";
import { parseSdf, parseSmiles, type Entry } from "./parse";
import { strings } from "./strings";

const MAX_BYTES = 16 * MIB;
const PAGE_SIZE = 24;

async function read(source: Source) {
  const { text, isCut } = await readTextStart(source, MAX_BYTES);
  const entries = extensionOf(source.path).startsWith("smi") ? parseSmiles(text) : parseSdf(text);
  // Drop the last entry of a truncated file: half a SMILES string can be a valid but different molecule.
  if (isCut) entries.pop();
  if (entries.length === 0) throw new Error(strings.none);
  return { entries, isCut };
}

export const MoleculeView = ({ source }: ViewProps) => (
  <Loaded input={source} load={read}>
    {(file) => <Gallery {...file} />}
  </Loaded>
);

function Gallery({ entries, isCut }: { entries: Entry[]; isCut: boolean }) {
  const [start, setStart] = useState(0);
  const [typed, setTyped] = useState("");
  const query = typed.trim().toLowerCase();
  const found = useMemo(() => entries.filter(({ name }) => name.toLowerCase().includes(query)), [entries, query]);
  const from = start < found.length ? start : 0;
  const to = Math.min(from + PAGE_SIZE, found.length);
  return (
    <>
      <ViewerTools>
        <input
          className="input"
          type="search"
          aria-label={strings.find}
          placeholder={strings.find}
          value={typed}
          onChange={({ target }) => {
            setTyped(target.value);
            setStart(0);
          }}
        />
        <span className="hint truncate">{strings.range(from, to, found.length)}</span>
        {found.length > PAGE_SIZE && (
          <>
            <IconButton
              icon={ChevronLeft}
              label={strings.previous}
              disabled={from === 0}
              onClick={() => setStart(from - PAGE_SIZE)}
            />
            <IconButton
              icon={ChevronRight}
              label={strings.next}
              disabled={to === found.length}
              onClick={() => setStart(to)}
            />
          </>
        )}
      </ViewerTools>
      {isCut && <Callout tone="info">{shared.onlyStart(MAX_BYTES)}</Callout>}
      <div key={from} className="viewer-scroll molecules" tabIndex={0}>
        {found.slice(from, to).map((entry) => (
          <Card key={entry.line} entry={entry} />
        ))}
      </div>
    </>
  );
}

function Card({ entry }: { entry: Entry }) {
  const drawing = useMemo(() => draw(entry), [entry]);
  const name = entry.name || (entry.notation === "smiles" ? entry.text : strings.unnamed(entry.line));
  return (
    <figure className="molecule">
      {"src" in drawing ? <img src={drawing.src} alt={name} /> : <p role="alert">{drawing.failure}</p>}
      <figcaption>
        <strong className="truncate" title={name}>
          {name}
        </strong>
        {"src" in drawing && (
          <span className="hint truncate">
            {drawing.formula.split(/(\d+)/).map((part, index) => (index % 2 ? <sub key={index}>{part}</sub> : part))}
            {` · ${strings.weight(drawing.weight)}`}
          </span>
        )}
        {entry.fields.length > 0 && (
          <details className="hint">
            <summary>{strings.fields(entry.fields.length)}</summary>
            {entry.fields.map(([field, value], index) => (
              <div key={index}>{field ? `${field}: ${value}` : value}</div>
            ))}
          </details>
        )}
      </figcaption>
    </figure>
  );
}
