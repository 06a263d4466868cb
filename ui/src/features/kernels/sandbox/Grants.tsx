// The grants: listed, revoked and added.
import { useEffect, useState } from "react";
import { call, pickFolder } from "@/shared/api/backend";
import type { Grant } from "@/shared/api/bindings";
import { everyItem } from "@/shared/api/pages";
import { messageOf } from "@/shared/api/refusal";
import { Callout } from "@/shared/design/Callout";
import { SegmentedControl } from "@/shared/design/SegmentedControl";
import { useAction } from "@/shared/forms/useAction";
import { useGrantChanges } from "./store";
import { strings } from "./strings";

const KINDS = ["network", "port", "read", "folder", "variable"] as const;

export function Grants() {
  const [grants, setGrants] = useState<Grant[]>();
  const [failure, setFailure] = useState<string>();
  const changes = useGrantChanges();
  const { start, outcome } = useAction();
  useEffect(() => {
    let isActive = true;
    everyItem((page) => call("list_grants", page)).then(
      (found) => isActive && setGrants(found),
      (error: unknown) => setFailure(messageOf(error)),
    );
    return () => {
      isActive = false;
    };
  }, [changes]);
  return (
    <>
      <h3>{strings.grants}</h3>
      {failure && <Callout tone="error">{failure}</Callout>}
      {grants?.length === 0 && <p className="hint">{strings.noGrants}</p>}
      {grants?.map((grant) => (
        <div key={grant.grant_id} className="setting-row grant">
          <span className="spacer">
            <code>{grant.target}</code>
            <small>{strings.describe(grant)}</small>
          </span>
          <button className="button small" onClick={() => start(call("revoke_grant", { grant_id: grant.grant_id }))}>
            {strings.revoke}
          </button>
        </div>
      ))}
      {outcome}
      <h3>{strings.more}</h3>
      <GrantForm />
    </>
  );
}

function GrantForm() {
  const [kind, setKind] = useState<(typeof KINDS)[number]>("network");
  const [target, setTarget] = useState("");
  const { busy, start, clear, outcome } = useAction();
  const browse = () => start(pickFolder(strings.pick).then((path) => void (path && setTarget(path))));
  return (
    <form
      className="grant-form"
      onSubmit={(event) => {
        event.preventDefault();
        start(call("add_grant", { kind, target: target.trim() }).then(() => setTarget("")));
      }}
    >
      <SegmentedControl
        label={strings.kind}
        options={KINDS}
        names={strings.kinds}
        value={kind}
        onChange={(chosen) => {
          setKind(chosen);
          clear();
        }}
      />
      <div className="field-row">
        <input
          className="input"
          aria-label={strings.kinds[kind]}
          placeholder={strings.example[kind]}
          spellCheck={false}
          value={target}
          onChange={(event) => setTarget(event.target.value)}
        />
        {(kind === "read" || kind === "folder") && (
          <button type="button" className="button" onClick={browse}>
            {strings.browse}
          </button>
        )}
        <button className="button primary" disabled={busy || target.trim() === ""}>
          {strings.add}
        </button>
      </div>
      {outcome}
      <p className="hint">
        {strings.effect[kind]} {strings.restart}
      </p>
    </form>
  );
}
