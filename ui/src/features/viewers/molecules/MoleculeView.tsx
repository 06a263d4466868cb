// The molecules of a SMILES or SDF file, a page of drawings at a time.
import { ChevronLeft, ChevronRight } from "lucide-react";
import { useMemo, useState } from "react";
import { Callout } from "@/shared/design/Callout";
import { IconButton } from "@/shared/design/IconButton";
import { MIB, readTextStart, type Source, type ViewProps } from "../contents";
import { extensionOf } from "../kinds";
import { Loaded } from "../Loaded";
import { strings as shared } from "../strings";
import { Tools } from "../Tools";
import { draw } from "./drawing";
import "./molecules.css";
import { parseSdf, parseSmiles, type Entry } from "./parse";
import { strings } from "./strings";

const MOST_BYTES = 16 * MIB;
const AT_ONCE = 24;

async function read(source: Source) {
  const { text, isCut } = await readTextStart(source, MOST_BYTES);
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
  const wanted = typed.trim().toLowerCase();
  const found = useMemo(() => entries.filter(({ name }) => name.toLowerCase().includes(wanted)), [entries, wanted]);
  const from = start < found.length ? start : 0;
  const to = Math.min(from + AT_ONCE, found.length);
  return (
    <>
      <Tools>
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
        {found.length > AT_ONCE && (
          <>
            <IconButton
              icon={ChevronLeft}
              label={strings.previous}
              disabled={from === 0}
              onClick={() => setStart(from - AT_ONCE)}
            />
            <IconButton
              icon={ChevronRight}
              label={strings.next}
              disabled={to === found.length}
              onClick={() => setStart(to)}
            />
          </>
        )}
      </Tools>
      {isCut && <Callout tone="info">{shared.onlyStart(MOST_BYTES)}</Callout>}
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
