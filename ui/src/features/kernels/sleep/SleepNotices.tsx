// Notices about a kernel's saved variables, each with the action that it offers.
import { X } from "lucide-react";
import type { ReactNode } from "react";
import { create } from "zustand";
import { strings as cellStrings } from "@/entities/cell/strings";
import { run } from "@/entities/notebook/actions";
import { call } from "@/shared/api/backend";
import type { Kernel } from "@/shared/api/bindings";
import { Callout } from "@/shared/design/Callout";
import { IconButton } from "@/shared/design/IconButton";
import { attempt } from "@/shared/state/notices";
import { Checkpoint } from "./Checkpoint";
import { forgetRecovered, kernelKey, useRecovered, useTransfers, type Since } from "./store";
import { strings } from "./strings";
import { TransferProgress } from "./TransferProgress";

const useDismissed = create<Record<string, true>>(() => ({}));

export function SleepNotices({ sessionId, kernel }: { sessionId: string; kernel: Kernel }) {
  const { language, state, notice, unsaved, unsaved_entries, snapshot, recoverable, offers_sleep } = kernel;
  const key = kernelKey(sessionId, language);
  const moving = useTransfers((all) => all[key]);
  const since = useRecovered((all) => all[key]);
  const name = cellStrings.syntax[language];
  const occasion = `${key} ${snapshot?.saved_at}`;
  // With no kernel running, every variable is missing, so only the checkpoint is offered.
  const isMissing = unsaved.length > 0 && state !== "none";
  const trouble = [isMissing && strings.unsaved(name, unsaved), notice].filter(Boolean).join("\n");
  if (moving) return <TransferProgress moving={moving} />;
  return (
    <>
      {trouble !== "" && (
        <Notice occasion={occasion} tone="warning" text={trouble}>
          {isMissing && unsaved_entries.length > 0 && (
            <div className="callout-actions">
              <button className="button small" disabled={state === "busy"} onClick={() => run(unsaved_entries)}>
                {strings.remake(unsaved_entries.length)}
              </button>
            </div>
          )}
        </Notice>
      )}
      {recoverable.length > 0 && (
        <Notice
          occasion={`${key} ${recoverable.map((offer) => offer.snapshot_id).join()} ${kernel.error}`}
          tone="info"
          text={strings.checkpoints(name, recoverable.length)}
        >
          {recoverable.map((offer) => (
            <Checkpoint
              key={offer.snapshot_id}
              sessionId={sessionId}
              language={language}
              snapshot={offer}
              disabled={state === "busy" || state === "starting"}
            />
          ))}
        </Notice>
      )}
      {offers_sleep && (
        <Notice occasion={`${key} ${kernel.generation_id}`} tone="warning" text={strings.memoryIsShort(name)}>
          <div className="callout-actions">
            <button
              className="button small"
              onClick={() => attempt(call("sleep_kernel", { session_id: sessionId, language }))}
            >
              {strings.sleep}
            </button>
          </div>
        </Notice>
      )}
      {since && <Recovered name={name} since={since} onDone={() => forgetRecovered(key)} />}
    </>
  );
}

/** Once dismissed, the same text stays hidden until `dismissKey` changes. */
function Notice(props: { occasion: string; tone: "info" | "warning"; text: string; children?: ReactNode }) {
  const id = `${props.occasion} ${props.text}`;
  if (useDismissed((all) => id in all)) return null;
  const dismiss = () => useDismissed.setState({ [id]: true });
  return (
    <Callout tone={props.tone} action={<IconButton icon={X} label={strings.dismiss} onClick={dismiss} />}>
      {props.text}
      {props.children}
    </Callout>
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
