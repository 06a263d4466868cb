// One tool call, as a line that shows it beside the conversation. A job that it submitted stays in view.
import { Check, PanelRight, Wrench } from "lucide-react";
import { useEffect } from "react";
import { setShownStep, showInPane, useShownStep } from "@/entities/turn/shownStep";
import { useJobs } from "@/features/jobs/store";
import type { Message, ToolCall } from "@/shared/api/bindings";
import { Spinner } from "@/shared/design/Spinner";
import { StepJob } from "./JobsInTurn";
import { useFindings } from "./sources/Found";
import { strings as sourceStrings } from "./sources/strings";
import { describeCall, unwrapCall } from "./steps";
import { strings } from "./strings";

export interface StepProps {
  call: ToolCall;
  result: Message | undefined;
}

export function Step({ call, result }: StepProps) {
  const isInPane = useShownStep(({ step }) => step?.id === call.id);
  // The pane may have opened before the result came.
  useEffect(() => {
    if (isInPane) setShownStep({ kind: "call", id: call.id, call, result });
  }, [isInPane, call, result]);
  return (
    <div className="work step" data-source={result?.message_id}>
      <button
        className="work-title"
        title={strings.showStep}
        onClick={() => showInPane({ kind: "call", id: call.id, call, result })}
      >
        <Wrench />
        <StepSummary call={call} result={result} />
        <PanelRight className="step-opens" />
      </button>
      {unwrapCall(call.name, call.arguments).name === "submit_job" && result && <StepJob result={result.content} />}
    </div>
  );
}

/** What was called, on what, and how it went. */
export function StepSummary({ call, result }: StepProps) {
  const { label, subject } = describeCall(call.name, call.arguments);
  const { args } = unwrapCall(call.name, call.arguments);
  const findings = useFindings(call, result);
  const jobName = useJobs(({ all }) => all.find((job) => job.job_id === args.job_id)?.name);
  return (
    <>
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
    </>
  );
}
