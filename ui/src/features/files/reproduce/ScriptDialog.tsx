// Lists what an exported script will hold, and how running it went, before it is saved.
import { FileList } from "@/features/exchange/FileList";
import type { ScriptContents } from "@/shared/api/bindings";
import { Callout } from "@/shared/design/Callout";
import { Dialog } from "@/shared/design/Dialog";
import { strings as common } from "@/shared/design/strings";
import { TONES } from "./store";
import { strings } from "./strings";

interface ScriptDialogProps {
  contents: ScriptContents;
  onSave: () => void;
  onClose: () => void;
}

export function ScriptDialog({ contents: { cells, files, verdict, notes }, onSave, onClose }: ScriptDialogProps) {
  // The first note says in English what the verdict says.
  const details = notes.slice(1);
  return (
    <Dialog title={strings.scriptTitle} className="package-contents script-contents" onClose={onClose}>
      <div className="package-body">
        <Callout tone={verdict ? TONES[verdict] : "warning"}>
          <strong>{verdict ? strings.scriptVerdicts[verdict] : strings.notRun}</strong>
          {details.map((note) => (
            <p key={note}>{note}</p>
          ))}
        </Callout>
        <h4 className="eyebrow">{strings.cells(cells.length)}</h4>
        <ul className="package-files script-cells">
          {cells.map(({ cell_id, first_line, is_in_notebook }) => (
            <li key={cell_id}>
              <code className="truncate" title={first_line}>
                {first_line}
              </code>
              {!is_in_notebook && <span className="tag interrupted">{strings.notInNotebook}</span>}
            </li>
          ))}
        </ul>
        <h4 className="eyebrow">{strings.files(files.length)}</h4>
        <FileList files={files} />
      </div>
      <footer className="actions">
        <button className="button" onClick={onClose}>
          {common.cancel}
        </button>
        <button className="button primary" onClick={onSave}>
          {strings.saveScript}
        </button>
      </footer>
    </Dialog>
  );
}
