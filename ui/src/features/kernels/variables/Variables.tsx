// The variables of both kernels, or one of them as a table.
import { ArrowLeft, Table2 } from "lucide-react";
import { useMemo, useState } from "react";
import { strings as cellStrings } from "@/entities/cell/strings";
import { runInSession, useOpenId } from "@/entities/session/store";
import { call } from "@/shared/api/backend";
import type { Language, Variable } from "@/shared/api/bindings";
import { isRefusal } from "@/shared/api/refusal";
import { Callout } from "@/shared/design/Callout";
import { IconButton } from "@/shared/design/IconButton";
import { formatBytes } from "@/shared/design/quantities";
import { Grid } from "@/shared/grid/Grid";
import type { ReadRows } from "@/shared/grid/usePages";
import { strings } from "./strings";
import { useVariables } from "./useVariables";
import "./variables.css";

const MAX_ROWS = 300;

export function Variables() {
  const sessionId = useOpenId();
  const listings = [useVariables(sessionId, "python"), useVariables(sessionId, "r")];
  const [filter, setFilter] = useState("");
  const [opened, setOpened] = useState<{ language: Language; name: string }>();
  const busy = listings.some((listing) => listing.busy) && <span className="hint">{strings.busy}</span>;
  const table = listings
    .find(({ language }) => language === opened?.language)
    ?.variables?.find(({ name, is_table }) => is_table && name === opened?.name);

  if (sessionId !== null && opened && table) {
    return (
      <>
        <div className="variables-bar">
          <IconButton icon={ArrowLeft} label={strings.back} onClick={() => setOpened(undefined)} />
          <code className="truncate">{table.name}</code>
          <span className="hint spacer">{table.type}</span>
          {busy}
        </div>
        <Preview sessionId={sessionId} language={opened.language} variable={table} />
      </>
    );
  }

  const matches = ({ name, type }: Variable) => `${name} ${type}`.toLowerCase().includes(filter.trim().toLowerCase());
  const groups = listings
    .map(({ language, variables = [] }) => ({ language, variables: variables.filter(matches) }))
    .filter(({ variables }) => variables.length > 0);
  const settled = listings.every(({ variables, failure, asleep }) => variables && !failure && !asleep);
  return (
    <>
      <div className="variables-bar">
        <input
          className="input"
          aria-label={strings.filter}
          placeholder={strings.filter}
          spellCheck={false}
          value={filter}
          onChange={(event) => setFilter(event.target.value)}
        />
        <span className="spacer" />
        {busy}
      </div>
      <div className="variables">
        {listings.map(
          ({ language, failure }) =>
            failure && (
              <Callout key={language} tone="error">
                {failure}
              </Callout>
            ),
        )}
        {listings.map(({ language, asleep }) => asleep && <Asleep key={language} language={language} />)}
        {groups.map(({ language, variables }) => (
          <List
            key={language}
            language={language}
            variables={variables}
            onOpen={(name) => setOpened({ language, name })}
          />
        ))}
        {groups.length === 0 && settled && <p className="hint">{filter ? strings.noMatch : strings.none}</p>}
      </div>
    </>
  );
}

function Asleep({ language }: { language: Language }) {
  const wake = () => runInSession((session_id) => call("start_kernel", { session_id, language }));
  return (
    <Callout
      tone="info"
      action={
        <button className="button small" onClick={wake}>
          {strings.wake}
        </button>
      }
    >
      {strings.asleep(cellStrings.syntax[language])}
    </Callout>
  );
}

function List(props: { language: Language; variables: Variable[]; onOpen: (name: string) => void }) {
  const { language, variables, onOpen } = props;
  return (
    <>
      <table data-language={language}>
        <thead>
          <tr>
            {[cellStrings.syntax[language], ...strings.columns].map((title) => (
              <th key={title}>{title}</th>
            ))}
          </tr>
        </thead>
        <tbody>
          {variables.slice(0, MAX_ROWS).map(({ name, type, shape, size, preview, is_table }) => (
            <tr key={name}>
              <th scope="row" title={name}>
                {is_table ? (
                  <button title={strings.open(name)} onClick={() => onOpen(name)}>
                    <span className="truncate">{name}</span>
                    <Table2 />
                  </button>
                ) : (
                  name
                )}
              </th>
              <td title={type}>{type}</td>
              <td title={strings.shape(shape ?? [])}>{strings.shape(shape ?? [])}</td>
              <td>{size !== null && formatBytes(size)}</td>
              <td title={preview ?? undefined}>{preview}</td>
            </tr>
          ))}
        </tbody>
      </table>
      {variables.length > MAX_ROWS && <p className="hint">{strings.more(variables.length - MAX_ROWS)}</p>}
    </>
  );
}

/** `variable` is a new object after each cell, so the table follows what the cell did to it. */
function Preview({ sessionId, language, variable }: { sessionId: string; language: Language; variable: Variable }) {
  const read = useMemo<ReadRows>(
    () => (offset, limit) =>
      call("preview_variable", { session_id: sessionId, language, name: variable.name, offset, limit }).catch(
        (error: unknown) => Promise.reject(isRefusal(error, "busy") ? new Error(strings.tableBusy) : error),
      ),
    [sessionId, language, variable],
  );
  return <Grid label={variable.name} read={read} />;
}
