// One tool call, which expands to show its arguments and result.
import { Check, ChevronRight } from "lucide-react";
import { useMemo, useState } from "react";
import { useJobs } from "@/features/jobs/store";
import { Terminal } from "@/features/outputs/Terminal";
import type { Message, ToolCall } from "@/shared/api/bindings";
import { Spinner } from "@/shared/design/Spinner";
import { Code } from "@/shared/editor/Code";
import { StepJob } from "./JobsInTurn";
import { findingsOf } from "./sources/findings";
import { Found } from "./sources/Found";
import { strings as sourceStrings } from "./sources/strings";
import { describeCall, unwrapCall } from "./steps";
import { strings } from "./strings";

export function Step({ call, result }: { call: ToolCall; result: Message | undefined }) {
  const [open, setOpen] = useState(false);
  const { label, subject } = describeCall(call.name, call.arguments);
  const { name, args } = unwrapCall(call.name, call.arguments);
  const answered = result && !result.is_error ? result.content : null;
  const findings = useMemo(() => (answered === null ? null : findingsOf(name, answered)), [name, answered]);
  const jobName = useJobs(({ all }) => all.find((job) => job.job_id === args.job_id)?.name);
  return (
    <div className="work step" data-source={result?.message_id}>
      <button className="work-title" aria-expanded={open} onClick={() => setOpen(!open)}>
        <ChevronRight />
        <strong>{label}</strong>
        <code className="truncate">{jobName ?? subject}</code>
        {findings?.isCached && (
          <span className="tag interrupted" title={sourceStrings.cachedText}>
            {sourceStrings.cached}
          </span>
        )}
        {findings?.isSearch && (
          <span className="cell-state">{sourceStrings.hits(findings.hits.length, findings.total)}</span>
        )}
        {!result && <Spinner label={strings.working} />}
        {result &&
          (result.is_error ? <span className="tag error">{strings.stepFailed}</span> : <Check className="done" />)}
      </button>
      {open && (
        <Code code={call.arguments ? JSON.stringify(call.arguments, null, 2) : call.raw_arguments} syntax="json" />
      )}
      {open && result && (
        <div className="outputs">
          <Terminal text={result.content} />
        </div>
      )}
      {findings && <Found hits={findings.hits} />}
      {name === "submit_job" && result && <StepJob result={result.content} />}
    </div>
  );
}
