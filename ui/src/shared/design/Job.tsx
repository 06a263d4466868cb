// Long work whose amount is known, with its actions beside it.
import type { ReactNode } from "react";
import { Meter } from "./Meter";
import { Spinner } from "./Spinner";

interface Props {
  title: string;
  detail: string;
  part: number;
  /** Null while it is not known. */
  whole: number | null;
  children: ReactNode;
}

export function Job({ title, detail, part, whole, children }: Props) {
  return (
    <div className="job">
      <Spinner label={title} />
      <span className="job-words">
        <strong className="truncate">{title}</strong>
        <span className="hint truncate">{detail}</span>
        {whole !== null && <Meter label={title} part={part} whole={whole} />}
      </span>
      {children}
    </div>
  );
}
