// A plan in the conversation, to approve, revise or discard.
import { ListChecks, Play } from "lucide-react";
import { runInSession, useOpenId } from "@/entities/session/store";
import { focusComposer, forgetMode, setMode } from "@/entities/turn/mode";
import { useTurnRunning } from "@/entities/turn/store";
import { call } from "@/shared/api/backend";
import type { Plan } from "@/shared/api/bindings";
import { Markdown } from "@/shared/markdown/Markdown";
import { aroundSteps } from "./layout";
import { progressOf, Steps } from "./Steps";
import { strings } from "./strings";

export function PlanCard({ plan: { plan_id, status, steps }, text }: { plan: Plan; text: string }) {
  const openId = useOpenId();
  const running = useTurnRunning();
  const around = aroundSteps(text, steps);
  const before = around[0];
  const after = around[steps.length];

  function decide(command: "approve_plan" | "discard_plan", clicks: number) {
    if (clicks > 1) return;
    // No clicks means the keyboard. Move the focus, which would otherwise be lost with the button.
    if (clicks === 0) focusComposer();
    forgetMode(openId);
    runInSession((session_id) => call(command, { session_id, plan_id }));
  }

  function revise() {
    setMode(openId, "revise");
    focusComposer();
  }

  return (
    <section className="plan-card" data-status={status}>
      <header>
        <ListChecks />
        <strong>{strings.plan}</strong>
        <span className="spacer" />
        {status === "approved" && <span className="hint">{progressOf(steps)}</span>}
        <span className={status === "proposed" || status === "approved" ? "tag" : "tag skipped"}>
          {strings.status[status]}
        </span>
      </header>
      {before && <Markdown text={before} />}
      <Steps steps={steps} notes={around.slice(1, steps.length)} />
      {after && <Markdown text={after} />}
      {status === "proposed" && (
        <footer className="actions">
          <button
            className="button small quiet"
            disabled={running}
            onClick={({ detail }) => decide("discard_plan", detail)}
          >
            {strings.discard}
          </button>
          <span className="spacer" />
          <button className="button small" disabled={running} onClick={revise}>
            {strings.revise}
          </button>
          <button
            className="button small primary"
            disabled={running}
            onClick={({ detail }) => decide("approve_plan", detail)}
          >
            <Play />
            {strings.approve}
          </button>
        </footer>
      )}
    </section>
  );
}
