// The footer of a long form: the result of its last action, and its buttons.
import { useEffect, useRef, type ReactNode } from "react";

/** Scrolls into view on mount and with each result, which could otherwise be below the visible area. */
export function FormFooter({ outcome, children }: { outcome: ReactNode; children: ReactNode }) {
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
