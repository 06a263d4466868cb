// Asks for a notebook's file name in a browser, whose own dialog cannot choose a place on the server.
import { useState } from "react";
import { relativePath } from "@/entities/file/paths";
import { suggestedPath, useSavingAs, withNotebookExtension } from "@/entities/session/notebookFiles";
import { strings as sessionStrings } from "@/entities/session/strings";
import { call } from "@/shared/api/backend";
import type { Session } from "@/shared/api/bindings";
import { isRefusal } from "@/shared/api/refusal";
import { Dialog } from "@/shared/design/Dialog";
import { strings as designStrings } from "@/shared/design/strings";
import { Form } from "@/shared/forms/Form";
import { useAction } from "@/shared/forms/useAction";
import "./exchange.css";
import { strings } from "./strings";

const close = () => useSavingAs.setState(null, true);

/** The dialog takes the focus as it opens, which is after `autoFocus` has had its turn. */
function selectStem(input: HTMLInputElement | null) {
  setTimeout(() => {
    input?.focus();
    input?.setSelectionRange(input.value.lastIndexOf("/") + 1, input.value.lastIndexOf("."));
  });
}

export function SaveAsDialog() {
  const session = useSavingAs();
  return session && <NameForm session={session} />;
}

function NameForm({ session }: { session: Session }) {
  const [name, setName] = useState(() => relativePath(session.workspace, suggestedPath(session)) ?? "");
  /** The path that was refused because a file has it. */
  const [taken, setTaken] = useState<string | null>(null);
  const { busy, start, outcome } = useAction();
  const path = withNotebookExtension(name.trim());
  const overwrite = path === taken;

  async function save() {
    try {
      await call("save_notebook", { session_id: session.session_id, path, overwrite });
      close();
    } catch (error) {
      if (isRefusal(error, "busy")) setTaken(path);
      throw error;
    }
  }

  return (
    <Dialog title={sessionStrings.saveAs} className="save-as" onClose={close}>
      <Form onSubmit={() => overwrite || start(save())}>
        <input
          ref={selectStem}
          className="input"
          aria-label={strings.fileName}
          spellCheck={false}
          value={name}
          onChange={(event) => setName(event.target.value)}
        />
        <p className="hint">{strings.saveAsLead}</p>
        {outcome}
        <footer className="actions">
          <button type="button" className="button" onClick={close}>
            {designStrings.cancel}
          </button>
          {overwrite && (
            <button type="button" className="button danger" disabled={busy} onClick={() => start(save())}>
              {strings.overwrite}
            </button>
          )}
          <button className="button primary" disabled={busy || overwrite || name.trim() === ""}>
            {strings.save}
          </button>
        </footer>
      </Form>
    </Dialog>
  );
}
