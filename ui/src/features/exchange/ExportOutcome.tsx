// Where the last export went, and what it or an import left out.
import { FolderSearch, X } from "lucide-react";
import { systemName } from "@/entities/file/paths";
import { useOpenId } from "@/entities/session/store";
import { shell } from "@/shared/api/backend";
import { Callout } from "@/shared/design/Callout";
import { IconButton } from "@/shared/design/IconButton";
import { Spinner } from "@/shared/design/Spinner";
import { runInBackground } from "@/shared/state/notices";
import "./exchange.css";
import { dismissExport, useExports } from "./exporting";
import { strings } from "./strings";

export function ExportOutcome() {
  const openId = useOpenId();
  const last = useExports((all) => all[openId ?? ""]);
  if (!last || openId === null) return null;
  const name = systemName(last.path);
  const reveal = shell?.reveal;
  const actions = (
    <>
      {reveal && (
        <IconButton icon={FolderSearch} label={strings.reveal} onClick={() => runInBackground(reveal(last.path))} />
      )}
      <IconButton icon={X} label={strings.dismiss} onClick={() => dismissExport(openId)} />
    </>
  );
  return (
    <div className="export-outcome">
      {last.isDone ? (
        <Callout tone={last.isImport ? "warning" : "success"} action={actions}>
          <strong title={last.path}>{last.isImport ? strings.imported(name) : strings.exported(name)}</strong>
          {last.notes.map((note, index) => (
            <p key={index}>{note}</p>
          ))}
        </Callout>
      ) : (
        <Callout tone="info" action={<Spinner label={strings.exporting(name)} />}>
          {strings.exporting(name)}
        </Callout>
      )}
    </div>
  );
}
