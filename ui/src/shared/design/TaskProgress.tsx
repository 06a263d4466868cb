// The progress of a long task, with its action buttons.
import type { ReactNode } from "react";
import { Meter } from "./Meter";
import { Spinner } from "./Spinner";

interface Props {
  title: string;
  detail: string;
  part: number;
  /** The total amount, or null while it is unknown. */
  whole: number | null;
  children: ReactNode;
}

export function TaskProgress({ title, detail, part, whole, children }: Props) {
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
