// Adds a compute target (a machine or cluster that runs jobs), or edits a saved one.
import { call } from "@/shared/api/backend";
import type { Compute } from "@/shared/api/bindings";
import { SegmentedControl } from "@/shared/design/SegmentedControl";
import { Spinner } from "@/shared/design/Spinner";
import { Form } from "@/shared/forms/Form";
import { FormFooter } from "@/shared/forms/FormFooter";
import { useAction } from "@/shared/forms/useAction";
import { useUnsentForm } from "@/shared/state/unsentForms";
import { strings } from "./strings";

const words = strings.targets;
const KINDS = ["slurm", "shell"] as const;

export const testTarget = (target: Compute) =>
  call("test_compute", target).then(({ findings }) => words.answered(findings));

function normalised(typed: Compute): Compute {
  const given = (text?: string | null) => text?.trim() || null;
  const isSlurm = typed.kind === "slurm";
  return {
    name: typed.name.trim(),
    kind: typed.kind,
    ssh: given(typed.ssh),
    account: isSlurm ? given(typed.account) : null,
    partition: isSlurm ? given(typed.partition) : null,
    folder: given(typed.folder),
    setup: given(typed.setup),
    notes: given(typed.notes),
  };
}

export function ComputeTargetForm({ saved, taken, onDone }: { saved?: Compute; taken: string[]; onDone: () => void }) {
  const [typed, setTyped, forget] = useUnsentForm<Compute>(
    `place/${saved?.name ?? ""}`,
    () => saved ?? { name: "", kind: "slurm" },
  );
  const { busy, start, clear, outcome } = useAction();
  const target = normalised(typed);

  function close() {
    forget();
    onDone();
  }

  function change(part: Partial<Compute>) {
    setTyped({ ...typed, ...part });
    clear();
  }

  function field(name: keyof typeof words.fields, Input: "input" | "textarea", className = "input") {
    return (
      <label className="field">
        {words.fields[name].label}
        <Input
          className={className}
          name={name}
          autoFocus={name === (saved ? "ssh" : "name")}
          placeholder={words.fields[name].example}
          value={typed[name] ?? ""}
          onChange={(event) => change({ [name]: event.target.value })}
        />
      </label>
    );
  }

  async function save() {
    // The backend would treat a duplicate name as an edit of the existing target.
    if (!saved && taken.includes(target.name)) throw new Error(words.taken(target.name));
    await call("save_compute", target);
    close();
  }

  return (
    <Form className="place-form" spellCheck={false} autoCapitalize="off" onSubmit={() => start(save())}>
      <div className="field-pair">
        {!saved && field("name", "input")}
        {field("ssh", "input")}
      </div>
      <p className="hint">{words.sshHint}</p>
      <SegmentedControl
        label={words.kind}
        options={KINDS}
        names={words.kinds}
        value={typed.kind}
        onChange={(kind) => change({ kind })}
      />
      {typed.kind === "slurm" && (
        <div className="field-pair">
          {field("account", "input")}
          {field("partition", "input")}
        </div>
      )}
      {field("folder", "input")}
      {field("setup", "textarea", "input code")}
      {field("notes", "textarea")}
      <FormFooter outcome={outcome}>
        <button
          type="button"
          className="button"
          disabled={busy || target.name === ""}
          onClick={() => start(testTarget(target))}
        >
          {words.testForm}
        </button>
        {busy && <Spinner label={words.testing} />}
        <span className="spacer" />
        <button type="button" className="button" onClick={close}>
          {words.cancel}
        </button>
        <button className="button primary" disabled={busy || target.name === ""}>
          {words.save}
        </button>
      </FormFooter>
    </Form>
  );
}
