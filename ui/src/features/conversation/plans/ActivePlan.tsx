// The plan that is being carried out, held in view above the composer.
import { ChevronRight } from "lucide-react";
import { useEffect, useRef, useState } from "react";
import { useHistory, useTurnRunning } from "@/entities/turn/store";
import { progressOf, Steps } from "./Steps";
import { strings } from "./strings";

export function ActivePlan() {
  const plan = useHistory((history) => history.activePlan);
  const running = useTurnRunning();
  const [open, setOpen] = useState(true);
  const box = useRef<HTMLElement>(null);

  useEffect(() => {
    box.current?.querySelector("[aria-current]")?.scrollIntoView({ block: "nearest" });
  }, [plan, open, running]);

  if (!plan || !running) return null;
  return (
    <section ref={box} className="work plan-underway" aria-label={strings.active}>
      <button className="work-title" aria-expanded={open} onClick={() => setOpen(!open)}>
        <ChevronRight />
        <strong>{strings.plan}</strong>
        <span className="spacer" />
        <span className="hint">{progressOf(plan.steps)}</span>
      </button>
      {open && <Steps steps={plan.steps} running />}
    </section>
  );
}
