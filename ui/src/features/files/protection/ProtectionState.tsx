// Shows whether the user's own files are protected from cells, and lets the user make a read-only file writable.
import { ShieldAlert, ShieldCheck } from "lucide-react";
import { useState } from "react";
import type { Protection, Session } from "@/shared/api/bindings";
import { Confirm } from "@/shared/design/Confirm";
import { Dialog } from "@/shared/design/Dialog";
import { tabStopIfScrolling } from "@/shared/design/overflow";
import { Spinner } from "@/shared/design/Spinner";
import { useAction } from "@/shared/forms/useAction";
import "./protection.css";
import { unprotect, useProtection } from "./store";
import { strings } from "./strings";

const MAX_PATHS = 200;

function summary({ is_copying, read_only, unprotected }: Protection): string {
  if (is_copying) return strings.copying;
  if (unprotected.length > 0) return strings.someUnprotected(unprotected.length);
  return read_only.length > 0 ? strings.someReadOnly(read_only.length) : strings.safe;
}

export function ProtectionState({ session }: { session: Session }) {
  const state = useProtection();
  const [open, setOpen] = useState(false);
  if (!state || (!session.in_place && state.read_only.length + state.unprotected.length === 0)) return null;
  const atRisk = state.unprotected.length > 0;
  const Shield = atRisk ? ShieldAlert : ShieldCheck;
  return (
    <>
      <button className="protection-state" data-risk={atRisk} title={strings.title} onClick={() => setOpen(true)}>
        {state.is_copying ? <Spinner label={strings.copying} /> : <Shield />}
        <span className="truncate">{summary(state)}</span>
      </button>
      {open && <Details state={state} onClose={() => setOpen(false)} />}
    </>
  );
}

function Details({ state, onClose }: { state: Protection; onClose: () => void }) {
  const [pathToUnprotect, setPathToUnprotect] = useState<string | null>(null);
  const { start, outcome } = useAction();
  return (
    <Dialog title={strings.title} className="sheet protection" onClose={onClose}>
      <div ref={tabStopIfScrolling()} className="sheet-body">
        <p>{strings.kept(state.kept_files, state.kept_bytes)}</p>
        {outcome}
        <Paths title={strings.unprotected} text={strings.unprotectedText} paths={state.unprotected} />
        <Paths
          title={strings.readOnly}
          text={strings.readOnlyText}
          paths={state.read_only}
          onAllow={setPathToUnprotect}
        />
      </div>
      {pathToUnprotect !== null && (
        <Confirm
          title={strings.confirmTitle}
          action={strings.allow}
          onConfirm={() => start(unprotect(pathToUnprotect))}
          onClose={() => setPathToUnprotect(null)}
        >
          {strings.confirm(pathToUnprotect)}
        </Confirm>
      )}
    </Dialog>
  );
}

function Paths({
  title,
  text,
  paths,
  onAllow,
}: {
  title: string;
  text: string;
  paths: string[];
  onAllow?: (path: string) => void;
}) {
  if (paths.length === 0) return null;
  return (
    <section aria-label={title}>
      <h3>{title}</h3>
      <p className="hint">{text}</p>
      <ul className="rows">
        {paths.slice(0, MAX_PATHS).map((path) => (
          <li key={path}>
            <span className="truncate spacer" title={path}>
              {path}
            </span>
            {onAllow && (
              <button className="button small" onClick={() => onAllow(path)}>
                {strings.allow}
              </button>
            )}
          </li>
        ))}
        {paths.length > MAX_PATHS && <li className="hint">{strings.andMore(paths.length - MAX_PATHS)}</li>}
      </ul>
    </section>
  );
}
