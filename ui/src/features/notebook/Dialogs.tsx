// The notebook's dialogs, which are loaded when the first is opened.
import "./dialogs.css";
import { ChangesDialog } from "./file/ChangesDialog";
import { RunsDialog } from "./RunsDialog";
import { TagsDialog } from "./TagsDialog";
import { useDialog, type NotebookDialog } from "./view";

export function Dialogs({ sessionId, dialog }: { sessionId: string; dialog: NotebookDialog }) {
  const common = { sessionId, onClose: () => useDialog.reset(sessionId) };
  switch (dialog.name) {
    case "tags":
      return <TagsDialog {...common} entryIds={dialog.entryIds} />;
    case "runs":
      return <RunsDialog {...common} entryId={dialog.entryId} />;
    case "changes":
      return <ChangesDialog {...common} />;
  }
}
