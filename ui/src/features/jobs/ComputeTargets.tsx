// The settings page that lists, tests and deletes compute targets.
import { Pencil, Plus, Trash2 } from "lucide-react";
import { useState } from "react";
import { call } from "@/shared/api/backend";
import type { Compute, Settings } from "@/shared/api/bindings";
import { everyItem } from "@/shared/api/pages";
import { Confirm } from "@/shared/design/Confirm";
import { IconButton } from "@/shared/design/IconButton";
import { Spinner } from "@/shared/design/Spinner";
import { useAction } from "@/shared/forms/useAction";
import { useFetched } from "@/shared/forms/useFetched";
import { ComputeTargetForm, testTarget } from "./ComputeTargetForm";
import { strings } from "./strings";

const words = strings.targets;
const read = () => everyItem((page) => call("list_computes", page));

export function ComputeTargets({ settings }: { settings: Settings }) {
  // A change to a target arrives as `settings_changed`, so reload when the settings change.
  const { value: targets, failure } = useFetched(read, settings);
  const [editing, setEditing] = useState<Compute | "new" | null>(null);
  if (editing !== null) {
    const saved = editing === "new" ? undefined : editing;
    return (
      <>
        <h3>{saved ? words.edit(saved.name) : words.add}</h3>
        <ComputeTargetForm
          saved={saved}
          taken={targets?.map(({ name }) => name) ?? []}
          onDone={() => setEditing(null)}
        />
      </>
    );
  }
  return (
    <>
      <p className="hint">{words.lead}</p>
      {failure}
      {targets?.length === 0 && <p className="hint">{words.none}</p>}
      {targets?.map((target) => (
        <TargetRow key={target.name} target={target} onEdit={() => setEditing(target)} />
      ))}
      <button className="button" onClick={() => setEditing("new")}>
        <Plus />
        {words.add}
      </button>
    </>
  );
}

function TargetRow({ target, onEdit }: { target: Compute; onEdit: () => void }) {
  const { name, kind, ssh, account, partition } = target;
  const [deleting, setDeleting] = useState(false);
  const { busy, start, outcome } = useAction();
  const facts = [`${words.kinds[kind]} ${ssh ? words.through(ssh) : words.here}`, account, partition];
  return (
    <>
      <div className="setting-row compute-place">
        <span className="spacer">
          <strong>{name}</strong>
          <small className="truncate">{facts.filter(Boolean).join(" · ")}</small>
        </span>
        {busy && <Spinner label={words.testing} />}
        <button className="button quiet small" disabled={busy} onClick={() => start(testTarget(target))}>
          {words.test}
        </button>
        <IconButton icon={Pencil} label={words.edit(name)} onClick={onEdit} />
        <IconButton icon={Trash2} label={words.delete(name)} onClick={() => setDeleting(true)} />
      </div>
      {outcome}
      {deleting && (
        <Confirm
          title={words.confirmTitle}
          action={words.confirmAction}
          onConfirm={() => start(call("delete_compute", { name }))}
          onClose={() => setDeleting(false)}
        >
          {words.confirm(name)}
        </Confirm>
      )}
    </>
  );
}
