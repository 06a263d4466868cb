// Names a new project, and opens its first session, so that the next file dropped goes into it.
import { useState } from "react";
import { saveProject } from "@/entities/session/projects";
import { createSession } from "@/entities/session/store";
import { Dialog } from "@/shared/design/Dialog";
import { Form } from "@/shared/forms/Form";
import { useAction } from "@/shared/forms/useAction";
import { runInBackground } from "@/shared/state/notices";
import { strings } from "./strings";

/** The dialog takes the focus as it opens, which is after `autoFocus` has had its turn. */
const focusSoon = (input: HTMLElement | null) => void setTimeout(() => input?.focus());

export function NewProject({ onClose }: { onClose: () => void }) {
  const [name, setName] = useState("");
  const { busy, start, outcome } = useAction();

  async function create() {
    const { project_id } = await saveProject({ name: name.trim() });
    runInBackground(createSession(project_id));
    onClose();
  }

  return (
    <Dialog title={strings.newProject} className="new-project" onClose={onClose}>
      <Form onSubmit={() => start(create())}>
        <input
          ref={focusSoon}
          className="input"
          aria-label={strings.projectName}
          placeholder={strings.projectName}
          value={name}
          onChange={(event) => setName(event.target.value)}
        />
        <p className="hint">{strings.projectLead}</p>
        {outcome}
        <footer className="actions">
          <button type="button" className="button" onClick={onClose}>
            {strings.cancel}
          </button>
          <button className="button primary" disabled={busy || name.trim() === ""}>
            {strings.createProject}
          </button>
        </footer>
      </Form>
    </Dialog>
  );
}
