// Sequences, one after another or aligned.
import { useDeferredValue, useMemo, useState } from "react";
import { SegmentedControl } from "@/shared/design/SegmentedControl";
import { MIB, readTextStart, type Source, type ViewProps } from "../contents";
import { extensionOf } from "../kinds";
import { Loaded } from "../Loaded";
import { strings as shared } from "../strings";
import { ViewerTools } from "../ViewerTools";
import { Aligned } from "./Aligned";
import { fromPhred64, isNucleic, parseSequences } from "./parse";
import "./sequences.css";
import { strings } from "./strings";
import { Wrapped } from "./Wrapped";

const MAX_BYTES = 16 * MIB;
/** A wider alignment would pass the width that a browser lets an element have. */
const MAX_COLUMNS = 1_000_000;

async function read(source: Source) {
  const { text, isCut } = await readTextStart(source, MAX_BYTES);
  const { format, records: parsed, notes } = parseSequences(text, isCut);
  const converted = format === "FASTQ" ? fromPhred64(parsed) : null;
  const records = converted ?? parsed;
  const columns = records.reduce((max, { letters }) => Math.max(max, letters.length), 0);
  const inBlocks = format === "Clustal" || format === "Stockholm";
  const even = format === "FASTA" && records.length > 1 && records.every(({ letters }) => letters.length === columns);
  const canAlign = (inBlocks || even) && columns <= MAX_COLUMNS;
  const gapped =
    records.some(({ letters }) => letters.includes("-")) || /^a(?:ln|fa|2m)$/.test(extensionOf(source.path));
  if (isCut) notes.unshift(shared.onlyStart(MAX_BYTES));
  if (format === "FASTQ") notes.push(strings.quality);
  if (converted) notes.push(strings.phred64);
  return { format, records, notes, columns, canAlign, aligned: inBlocks || gapped, nucleic: isNucleic(records) };
}

export const SequenceView = ({ source }: ViewProps) => (
  <Loaded input={source} load={read}>
    {(file) => <SequenceBrowser {...file} />}
  </Loaded>
);

function SequenceBrowser({
  format,
  records,
  notes,
  columns,
  canAlign,
  aligned,
  nucleic,
}: Awaited<ReturnType<typeof read>>) {
  const [layout, setLayout] = useState<"aligned" | "wrapped">(aligned ? "aligned" : "wrapped");
  const [typed, setTyped] = useState("");
  const query = useDeferredValue(typed.trim().toLowerCase());
  const found = useMemo(() => records.filter(({ name }) => name.toLowerCase().includes(query)), [records, query]);
  const isAligned = canAlign && layout === "aligned";
  const facts = [format, strings.sequences(records.length), ...(isAligned ? [strings.columns(columns)] : []), ...notes];
  return (
    <div className="grid sequences" data-alphabet={nucleic ? "nucleic" : "protein"}>
      <ViewerTools>
        <input
          className="input"
          type="search"
          aria-label={strings.find}
          placeholder={strings.find}
          value={typed}
          onChange={({ target }) => setTyped(target.value)}
        />
        {canAlign && (
          <SegmentedControl
            label={strings.layout}
            options={["aligned", "wrapped"]}
            names={strings.layouts}
            value={layout}
            onChange={setLayout}
          />
        )}
      </ViewerTools>
      {found.length === 0 && <p className="viewer-middle hint">{strings.noMatch}</p>}
      {found.length > 0 &&
        (isAligned ? (
          <Aligned records={found} columns={columns} />
        ) : (
          <Wrapped key={query} records={found} nucleic={nucleic} />
        ))}
      <footer className="hint">
        <span className="truncate" title={facts.join("\n")}>
          {facts.join(" · ")}
        </span>
      </footer>
    </div>
  );
}
