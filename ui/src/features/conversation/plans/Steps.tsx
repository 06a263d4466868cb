// A plan's steps, ticked off as they are done.
import { Check } from "lucide-react";
import type { PlanStep } from "@/shared/api/bindings";
import { Markdown } from "@/shared/markdown/Markdown";
import "./plans.css";
import { strings } from "./strings";

/** `notes[i]` is text that follows step `i`. With `running`, the first open step is marked. */
export function Steps({ steps, notes = [], running }: { steps: PlanStep[]; notes?: string[]; running?: boolean }) {
  const current = running ? steps.findIndex((step) => !step.done) : -1;
  return (
    <ol className="plan-steps">
      {steps.map(({ text, done }, index) => (
        <li key={index} data-done={done} aria-current={index === current ? "step" : undefined}>
          <span className="plan-mark">{done ? <Check aria-label={strings.done} /> : index + 1}</span>
          <div>
            <Markdown text={text} />
            {notes[index] && <Markdown text={notes[index]} />}
          </div>
        </li>
      ))}
    </ol>
  );
}

export const progressOf = (steps: PlanStep[]) =>
  strings.progress(steps.filter((step) => step.done).length, steps.length);
