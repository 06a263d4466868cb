// The end of a long form: how its last action went, and its buttons.
import { useEffect, useRef, type ReactNode } from "react";

/** It comes into view with the form and with each outcome, which could otherwise lie below the page's edge. */
export function Actions({ outcome, children }: { outcome: ReactNode; children: ReactNode }) {
  const footer = useRef<HTMLElement>(null);
  const hasOutcome = Boolean(outcome);
  useEffect(() => {
    footer.current?.scrollIntoView({ block: "nearest" });
  }, [hasOutcome]);
  return (
    <>
      {outcome}
      <footer ref={footer} className="actions">
        {children}
      </footer>
    </>
  );
}
