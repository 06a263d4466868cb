// Extra HTTP headers, which campus gateways ask for.
import { X } from "lucide-react";
import { IconButton } from "../design/IconButton";
import type { HeaderField } from "./modelFields";
import { strings } from "./strings";

const words = strings.form;

export function HeaderFields({
  headers,
  onChange,
}: {
  headers: HeaderField[];
  onChange: (headers: HeaderField[]) => void;
}) {
  return (
    <div className="field" role="group" aria-label={words.headers}>
      {headers.length > 0 && words.headers}
      {headers.map((header, index) => (
        <div key={index} className="field-row">
          <input
            className="input"
            aria-label={words.headerName}
            placeholder={words.headerName}
            value={header.name}
            onChange={(event) => onChange(headers.with(index, { ...header, name: event.target.value }))}
          />
          <input
            className="input"
            type="password"
            autoComplete="off"
            aria-label={words.headerValue}
            placeholder={header.name === header.savedAs ? words.kept : words.headerValue}
            value={header.value}
            onChange={(event) => onChange(headers.with(index, { ...header, value: event.target.value }))}
          />
          <IconButton icon={X} label={words.removeHeader} onClick={() => onChange(headers.toSpliced(index, 1))} />
        </div>
      ))}
      <button type="button" className="link-button" onClick={() => onChange([...headers, { name: "", value: "" }])}>
        {words.addHeader}
      </button>
    </div>
  );
}
