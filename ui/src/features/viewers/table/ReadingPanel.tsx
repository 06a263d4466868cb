// How a table file was read, with the controls that correct it.
import { persistedFileStore } from "@/entities/file/persistedFileStore";
import type { Reading, Table } from "@/shared/api/bindings";
import { runInBackground } from "@/shared/state/notices";
import type { Source } from "../contents";
import { extensionOf } from "../kinds";
import { strings } from "./strings";

const ENCODINGS = "UTF-8 UTF-16LE UTF-16BE windows-1252 windows-1250 windows-1251 macintosh Shift_JIS GBK Big5 EUC-KR";
const encodings = Object.fromEntries(ENCODINGS.split(" ").map((name) => [name, name]));

/** What the user chose for each file and sheet. Only that is sent, so that the rest is guessed to fit it. */
const useChosen = persistedFileStore<Reading>("table-corrections");

interface Props {
  source: Source;
  /** Missing if the file could not be read. */
  table?: Table;
  sheet?: string;
  onCorrect: (reading: Reading) => Promise<void>;
}

export function ReadingPanel({ source: { sessionId, path }, table, sheet, onCorrect }: Props) {
  const storeKey = JSON.stringify([sessionId, path, sheet]);
  const chosen = useChosen((all) => all[storeKey]) ?? {};
  const extension = extensionOf(path);
  const describesItself = /^(?:parquet|pq|jsonl|ndjson)$/.test(extension);
  const isText = !/^(?:xls.?|ods)$/.test(extension);
  const inUse = <Key extends keyof Reading>(key: Key) => chosen[key] ?? table?.reading?.[key];

  function correct(reading: Reading) {
    useChosen.setState({ [storeKey]: reading });
    runInBackground(onCorrect({ ...reading, sheet }));
  }
  const pick = (label: string, key: keyof Reading, names: Record<string, string>) => {
    const used = String(inUse(key) ?? "");
    const value = Object.keys(names).find((name) => name.toLowerCase() === used.toLowerCase()) ?? used;
    function read(text: string) {
      if (text === "") return null;
      return key === "has_header" ? text === "true" : text;
    }
    return (
      <label>
        <span className="eyebrow">{label}</span>
        <select
          className="input"
          name={key}
          value={value}
          onChange={({ target }) => correct({ ...chosen, [key]: read(target.value) })}
        >
          <option value="">{strings.guess}</option>
          {Object.entries(value && !(value in names) ? { ...names, [value]: value } : names).map(([option, name]) => (
            <option key={option} value={option}>
              {name}
            </option>
          ))}
        </select>
      </label>
    );
  };

  return (
    <section className="table-panel" aria-label={strings.reading}>
      {!describesItself && (
        <div className="table-reading">
          {isText && pick(strings.separator, "separator", strings.separators)}
          {isText && pick(strings.decimal, "decimal", strings.decimals)}
          {isText && pick(strings.encoding, "encoding", encodings)}
          <label>
            <span className="eyebrow">{strings.skip}</span>
            <input
              className="input"
              name="skip"
              inputMode="numeric"
              maxLength={6}
              placeholder={strings.guess}
              value={"skip" in chosen ? (chosen.skip ?? "") : (inUse("skip") ?? "")}
              onChange={({ target }) => {
                const digits = target.value.replace(/\D/g, "");
                correct({ ...chosen, skip: digits ? Number(digits) : null });
              }}
            />
          </label>
          {pick(strings.header, "has_header", strings.headers)}
        </div>
      )}
      {table?.notes.map((note) => (
        <p key={note} className="hint">
          {note}
        </p>
      ))}
      <p className="hint">
        {describesItself ? strings.nothingGuessed : strings.readingWhy}{" "}
        {!describesItself && (
          <button className="link-button" onClick={() => correct({})}>
            {strings.guessAgain}
          </button>
        )}
      </p>
    </section>
  );
}
