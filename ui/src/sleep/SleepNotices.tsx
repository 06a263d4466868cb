// What became of a kernel's saved variables, each with its way on.
import { X } from "lucide-react";
import { useState, type ReactNode } from "react";
import { create } from "zustand";
import type { Kernel, Language } from "../api/bindings";
import { strings as cellStrings } from "../cells/strings";
import { Callout } from "../design/Callout";
import { IconButton } from "../design/IconButton";
import { run } from "../notebook/actions";
import { attempt } from "../state/notices";
import { forgetRecovered, kernelKey, recover, useRecovered, useTransfers, type Since } from "./store";
import { strings } from "./strings";
import { TransferProgress } from "./TransferProgress";

const useDismissed = create<Record<string, true>>(() => ({}));

export function SleepNotices({ sessionId, kernel }: { sessionId: string; kernel: Kernel }) {
  const { language, state, notice, unsaved, unsaved_entries, snapshot } = kernel;
  const key = kernelKey(sessionId, language);
  const moving = useTransfers((all) => all[key]);
  const since = useRecovered((all) => all[key]);
  const name = cellStrings.syntax[language];
  const occasion = `${key} ${snapshot?.saved_at}`;
  // With no kernel, everything is missing, and the checkpoint comes first.
  const isMissing = unsaved.length > 0 && state !== "none";
  const trouble = [isMissing && strings.unsaved(name, unsaved), notice].filter(Boolean).join("\n");
  if (moving) return <TransferProgress moving={moving} />;
  return (
    <>
      {trouble !== "" && (
        <Notice occasion={occasion} tone="warning" text={trouble}>
          {isMissing && unsaved_entries.length > 0 && (
            <button className="button small" disabled={state === "busy"} onClick={() => run(unsaved_entries)}>
              {strings.remake(unsaved_entries.length)}
            </button>
          )}
        </Notice>
      )}
      {state === "none" && snapshot && (
        <Notice
          occasion={`${occasion} ${kernel.generation_id} ${kernel.error}`}
          tone="info"
          text={strings.checkpoint(name, strings.saved(snapshot))}
        >
          <Recover sessionId={sessionId} language={language} />
        </Notice>
      )}
      {since && <Recovered name={name} since={since} onDone={() => forgetRecovered(key)} />}
    </>
  );
}

/** Once dismissed, the same text stays away until the occasion changes. */
function Notice(props: { occasion: string; tone: "info" | "warning"; text: string; children?: ReactNode }) {
  const id = `${props.occasion} ${props.text}`;
  if (useDismissed((all) => id in all)) return null;
  const dismiss = () => useDismissed.setState({ [id]: true });
  return (
    <Callout tone={props.tone} action={<IconButton icon={X} label={strings.dismiss} onClick={dismiss} />}>
      {props.text}
      {props.children && <div className="callout-actions">{props.children}</div>}
    </Callout>
  );
}

function Recover({ sessionId, language }: { sessionId: string; language: Language }) {
  const [busy, setBusy] = useState(false);
  function start() {
    setBusy(true);
    attempt(recover(sessionId, language).finally(() => setBusy(false)));
  }
  return (
    <button className="button small primary" disabled={busy} onClick={start}>
      {strings.recover}
    </button>
  );
}

function Recovered({ name, since, onDone }: { name: string; since: Since; onDone: () => void }) {
  const { entryIds, hasFatal } = since;
  function rerun() {
    run(entryIds);
    onDone();
  }
  return (
    <Callout tone="success" action={<IconButton icon={X} label={strings.dismiss} onClick={onDone} />}>
      {strings.recovered(name, entryIds.length)} {hasFatal && strings.fatalLeftOut}
      {entryIds.length > 0 && (
        <div className="callout-actions">
          <button className="button small" onClick={rerun}>
            {strings.rerun(entryIds.length)}
          </button>
        </div>
      )}
    </Callout>
  );
}
