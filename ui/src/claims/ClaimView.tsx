// One number of an answer: a link to its source, or a mark that it has none.
import { useId, useState, type ReactNode, type SyntheticEvent } from "react";
import { createPortal } from "react-dom";
import type { Claim } from "../api/bindings";
import { useHistory } from "../conversation/store";
import { attempt } from "../state/notices";
import { showSource } from "./source";
import { strings } from "./strings";

const GAP = 6;

export function ClaimView({ claim, children }: { claim: Claim; children: ReactNode }) {
  const [anchor, setAnchor] = useState<DOMRect | null>(null);
  const id = useId();
  const show = (event: SyntheticEvent) => setAnchor(event.currentTarget.getBoundingClientRect());
  const hide = () => setAnchor(null);
  function follow() {
    hide();
    if (claim.traced) attempt(showSource(claim));
  }
  return (
    <>
      <span
        className={claim.traced ? "claim traced" : "claim untraced"}
        role={claim.traced ? "link" : undefined}
        tabIndex={0}
        aria-describedby={anchor ? id : undefined}
        onMouseEnter={show}
        onFocus={show}
        onMouseLeave={hide}
        onBlur={hide}
        onWheel={hide}
        onClick={follow}
        onKeyDown={({ key }) => (key === "Enter" ? follow() : key === "Escape" && hide())}
      >
        {children}
        {!claim.traced && " "}
        {!claim.traced && <small className="tag interrupted">{strings.untraced}</small>}
      </span>
      {anchor && createPortal(<Evidence id={id} claim={claim} anchor={anchor} />, document.body)}
    </>
  );
}

function Evidence({ id, claim, anchor }: { id: string; claim: Claim; anchor: DOMRect }) {
  const role = useHistory(
    ({ exchanges }) =>
      exchanges.flatMap((one) => one.messages).find((one) => one.message_id === claim.message_id)?.role,
  );
  const ofMessage = role === undefined ? strings.fromMessage : role === "user" ? strings.fromUser : strings.fromTool;
  const side = anchor.top > innerHeight / 3 ? { bottom: innerHeight - anchor.top + GAP } : { top: anchor.bottom + GAP };
  return (
    <div id={id} className="evidence" role="tooltip" style={{ left: Math.max(anchor.left - 12, GAP), ...side }}>
      {claim.traced ? (
        <>
          <strong>{claim.cell_id === null ? ofMessage : strings.fromCell}</strong>
          {claim.evidence && <pre>{claim.evidence}</pre>}
          <p className="hint">{strings.caveat}</p>
        </>
      ) : (
        <>
          <strong>{strings.untracedTitle(claim.text)}</strong>
          <p className="hint">{claim.evidence ?? strings.untracedText}</p>
        </>
      )}
    </div>
  );
}
