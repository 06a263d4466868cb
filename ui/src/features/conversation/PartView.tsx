// Renders one part of a turn, for the root agent or a child.
import { useState } from "react";
import type { Exchange } from "@/shared/api/bindings";
import { Markdown } from "@/shared/markdown/Markdown";
import { AgentCell } from "./AgentCell";
import type { Part } from "./parts";
import { Step } from "./Step";
import { strings } from "./strings";

const QUESTION_CHARS = 2000;

/** `last` is true in the session's last turn. The caller renders the parts that list child agents. */
export function PartView({ part, exchange, last = false }: { part: Part; exchange: Exchange; last?: boolean }) {
  const { turn, cells } = exchange;
  switch (part.kind) {
    case "question":
    case "steer":
      return <Question id={part.key} text={part.text} plan={turn.plan && part.kind === "question"} />;
    case "prose":
      return <Markdown text={part.text} />;
    case "draft":
      return (
        <details className="draft">
          <summary className="hint">{strings.draft}</summary>
          <Markdown text={part.text} />
        </details>
      );
    case "cell":
      return (
        <AgentCell stored={part.cell} waiting={turn.status === "running"} latest={last && part.cell === cells.at(-1)} />
      );
    case "step":
      return <Step call={part.call} result={part.result} />;
    case "children":
      return null;
  }
}

interface QuestionProps {
  /** The message's id, once it is stored. */
  id?: string;
  text: string;
  plan?: boolean;
  pending?: boolean;
}

export function Question({ id, text, plan, pending }: QuestionProps) {
  const [whole, setWhole] = useState(text.length <= QUESTION_CHARS);
  return (
    <div className={pending ? "question pending" : "question"} data-source={id}>
      {plan && <span className="tag">{strings.plan}</span>}
      <p>{whole ? text : `${text.slice(0, QUESTION_CHARS)}…`}</p>
      {!whole && (
        <button className="link-button" onClick={() => setWhole(true)}>
          {strings.showWhole}
        </button>
      )}
      {pending && <span className="hint">{strings.steerPending}</span>}
    </div>
  );
}
