// The menu of export formats.
import { FileText, Globe, History, NotebookText, Package, Quote, Save, Share } from "lucide-react";
import { saveNotebookAs } from "@/entities/session/notebookFiles";
import type { Session } from "@/shared/api/bindings";
import { Menu, MenuItem } from "@/shared/design/Menu";
import { runInBackground } from "@/shared/state/notices";
import { exportAs, type Format } from "./exporting";
import { strings } from "./strings";

const ICONS = {
  html: Globe,
  markdown: FileText,
  notebook: NotebookText,
  everything: History,
  bibtex: Quote,
  package: Package,
};

export function ExportMenu({ session }: { session: Session }) {
  const trigger = (
    <>
      <Share />
      {strings.export}
    </>
  );
  return (
    <Menu label={strings.export} className="button quiet small" trigger={trigger}>
      {(Object.keys(ICONS) as Format[]).map((format) => (
        <MenuItem
          key={format}
          icon={ICONS[format]}
          {...strings.formats[format]}
          onSelect={() => runInBackground(exportAs(format, session))}
        />
      ))}
      <hr />
      <MenuItem
        icon={Save}
        label={strings.saveAs}
        detail={strings.saveAsDetail}
        onSelect={() => runInBackground(saveNotebookAs(session.session_id))}
      />
    </Menu>
  );
}
