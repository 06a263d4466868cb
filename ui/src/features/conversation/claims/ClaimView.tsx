// One number of an answer: a link to its source, or a mark that it has none.
import type { ReactNode } from "react";
import { useHistory } from "@/entities/turn/store";
import type { Claim } from "@/shared/api/bindings";
import { runInBackground } from "@/shared/state/notices";
import { Explained } from "./Explained";
import { showSource } from "./source";
import { strings } from "./strings";

export function ClaimView({ claim, children }: { claim: Claim; children: ReactNode }) {
  return (
    <Explained
      className={claim.traced ? "claim traced" : "claim untraced"}
      explanation={<Evidence claim={claim} />}
      onFollow={claim.traced ? () => runInBackground(showSource(claim)) : undefined}
    >
      {children}
      {!claim.traced && " "}
      {!claim.traced && <small className="tag interrupted">{strings.untraced}</small>}
    </Explained>
  );
}

function originOf(role: string | undefined) {
  if (role === undefined) return strings.fromMessage;
  return role === "user" ? strings.fromUser : strings.fromTool;
}

function Evidence({ claim }: { claim: Claim }) {
  const role = useHistory(
    ({ exchanges }) =>
      exchanges.flatMap((exchange) => exchange.messages).find((message) => message.message_id === claim.message_id)
        ?.role,
  );
  const ofMessage = originOf(role);
  return claim.traced ? (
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
  );
}
