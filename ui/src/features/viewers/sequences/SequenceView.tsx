// Sequences, one after another or aligned.
import { useDeferredValue, useMemo, useState } from "react";
import { Choice } from "@/shared/design/Choice";
import { MIB, readTextStart, type Source, type ViewProps } from "../contents";
import { extensionOf } from "../kinds";
import { Loaded } from "../Loaded";
import { strings as shared } from "../strings";
import { Tools } from "../Tools";
import { Aligned } from "./Aligned";
import { fromPhred64, isNucleic, parseSequences } from "./parse";
import "./sequences.css";
import { strings } from "./strings";
import { Wrapped } from "./Wrapped";

const MOST_BYTES = 16 * MIB;
/** A wider alignment would pass the width that a browser lets an element have. */
const MOST_COLUMNS = 1_000_000;

async function read(source: Source) {
  const { text, isCut } = await readTextStart(source, MOST_BYTES);
  const { format, records: parsed, notes } = parseSequences(text, isCut);
  const converted = format === "FASTQ" ? fromPhred64(parsed) : null;
  const records = converted ?? parsed;
  const columns = records.reduce((most, { letters }) => Math.max(most, letters.length), 0);
  const inBlocks = format === "Clustal" || format === "Stockholm";
  const even = format === "FASTA" && records.length > 1 && records.every(({ letters }) => letters.length === columns);
  const canAlign = (inBlocks || even) && columns <= MOST_COLUMNS;
  const gapped =
    records.some(({ letters }) => letters.includes("-")) || /^a(?:ln|fa|2m)$/.test(extensionOf(source.path));
  if (isCut) notes.unshift(shared.onlyStart(MOST_BYTES));
  if (format === "FASTQ") notes.push(strings.quality);
  if (converted) notes.push(strings.phred64);
  return { format, records, notes, columns, canAlign, aligned: inBlocks || gapped, nucleic: isNucleic(records) };
}

export const SequenceView = ({ source }: ViewProps) => (
  <Loaded input={source} load={read}>
    {(file) => <Shown {...file} />}
  </Loaded>
);

function Shown({ format, records, notes, columns, canAlign, aligned, nucleic }: Awaited<ReturnType<typeof read>>) {
  const [layout, setLayout] = useState<"aligned" | "wrapped">(aligned ? "aligned" : "wrapped");
  const [typed, setTyped] = useState("");
  const wanted = useDeferredValue(typed.trim().toLowerCase());
  const found = useMemo(() => records.filter(({ name }) => name.toLowerCase().includes(wanted)), [records, wanted]);
  const isAligned = canAlign && layout === "aligned";
  const facts = [format, strings.sequences(records.length), ...(isAligned ? [strings.columns(columns)] : []), ...notes];
  return (
    <div className="grid sequences" data-alphabet={nucleic ? "nucleic" : "protein"}>
      <Tools>
        <input
          className="input"
          type="search"
          aria-label={strings.find}
          placeholder={strings.find}
          value={typed}
          onChange={({ target }) => setTyped(target.value)}
        />
        {canAlign && (
          <Choice
            label={strings.layout}
            options={["aligned", "wrapped"]}
            names={strings.layouts}
            value={layout}
            onChange={setLayout}
          />
        )}
      </Tools>
      {found.length === 0 && <p className="viewer-middle hint">{strings.noMatch}</p>}
      {found.length > 0 &&
        (isAligned ? (
          <Aligned records={found} columns={columns} />
        ) : (
          <Wrapped key={wanted} records={found} nucleic={nucleic} />
        ))}
      <footer className="hint">
        <span className="truncate" title={facts.join("\n")}>
          {facts.join(" · ")}
        </span>
      </footer>
    </div>
  );
}
