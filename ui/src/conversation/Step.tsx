// One call of a tool, with its arguments and result a click away.
import { Check, ChevronRight } from "lucide-react";
import { useState } from "react";
import type { Message, ToolCall } from "../api/bindings";
import { Spinner } from "../design/Spinner";
import { Code } from "../editor/Code";
import { Terminal } from "../outputs/Terminal";
import { describeCall } from "./steps";
import { strings } from "./strings";

export function Step({ call, result }: { call: ToolCall; result: Message | undefined }) {
  const [open, setOpen] = useState(false);
  const { label, subject } = describeCall(call.name, call.arguments);
  return (
    <div className="work step" data-source={result?.message_id}>
      <button className="work-title" aria-expanded={open} onClick={() => setOpen(!open)}>
        <ChevronRight />
        <strong>{label}</strong>
        <code className="truncate">{subject}</code>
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
    </div>
  );
}
