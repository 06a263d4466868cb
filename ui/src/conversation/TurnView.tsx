// One question, and all that was done to answer it.
import { Play, RotateCcw } from "lucide-react";
import { memo, useDeferredValue, useState } from "react";
import type { Exchange, Turn } from "../api/bindings";
import { Callout } from "../design/Callout";
import { CopyButton } from "../design/CopyButton";
import { Spinner } from "../design/Spinner";
import { Markdown } from "../markdown/Markdown";
import { inSession } from "../sessions/store";
import { AgentCell } from "./AgentCell";
import { partsOf, type Part } from "./parts";
import { Step } from "./Step";
import { ask, useReplies } from "./store";
import { strings } from "./strings";

const QUESTION_CHARS = 2000;

export const TurnView = memo(function TurnView({ exchange, last }: { exchange: Exchange; last: boolean }) {
  const { turn, messages } = exchange;
  const running = turn.status === "running";
  const question = messages.find((message) => message.role === "user")?.content;
  return (
    <article className="turn" data-status={turn.status}>
      {partsOf(exchange).map((part) => (
        <PartView key={part.key} part={part} turn={turn} />
      ))}
      {running ? <Progress turnId={turn.turn_id} /> : <Ending turn={turn} question={question} last={last} />}
    </article>
  );
});

function PartView({ part, turn }: { part: Part; turn: Turn }) {
  switch (part.kind) {
    case "question":
      return <Question text={part.text} plan={turn.plan} />;
    case "prose":
      return <Markdown text={part.text} />;
    case "cell":
      return <AgentCell stored={part.cell} waiting={turn.status === "running"} />;
    case "step":
      return <Step call={part.call} result={part.result} />;
  }
}

function Question({ text, plan }: { text: string; plan: boolean }) {
  const [whole, setWhole] = useState(text.length <= QUESTION_CHARS);
  return (
    <div className="question">
      {plan && <span className="tag">{strings.plan}</span>}
      <p>{whole ? text : `${text.slice(0, QUESTION_CHARS)}…`}</p>
      {!whole && (
        <button className="link-button" onClick={() => setWhole(true)}>
          {strings.showWhole}
        </button>
      )}
    </div>
  );
}

function Progress({ turnId }: { turnId: string }) {
  const reply = useReplies((replies) => replies[turnId]);
  // Typesetting a long reply anew for each chunk must not hold up typing.
  const prose = useDeferredValue(reply?.prose ?? "");
  const retry = reply?.retry;
  return (
    <>
      {reply?.prose && <Markdown text={prose} />}
      {retry && <Callout tone="info">{strings.retrying(retry.attempt, retry.wait_ms, retry.cause)}</Callout>}
      <p className="progress">
        <Spinner label={strings.working} />
        {strings.working}
      </p>
    </>
  );
}

function Ending({ turn, question, last }: { turn: Turn; question: string | undefined; last: boolean }) {
  if (turn.status === "completed") {
    return (
      <footer className="turn-actions">
        {turn.plan && last && (
          <button className="button primary" onClick={() => inSession((id) => ask(id, strings.carryOutRequest))}>
            <Play />
            {strings.carryOut}
          </button>
        )}
        {turn.answer && <CopyButton text={turn.answer} />}
      </footer>
    );
  }
  const again = last && question !== undefined && (
    <button className="button small" onClick={() => inSession((id) => ask(id, question, turn.plan))}>
      <RotateCcw />
      {strings.askAgain}
    </button>
  );
  const cancelled = turn.status === "cancelled";
  return (
    <Callout tone={cancelled ? "info" : "error"} action={again}>
      {cancelled ? strings.cancelled : (turn.error ?? strings.failed)}
    </Callout>
  );
}
