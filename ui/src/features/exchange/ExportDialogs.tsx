// The dialogs that can precede an export: a package's contents, and the confirmation to overwrite a file.
import { systemName } from "@/entities/file/paths";
import { Confirm } from "@/shared/design/Confirm";
import { lazyComponent } from "@/shared/state/lazyComponent";
import { useExportPrompts } from "./exporting";
import { strings } from "./strings";

const PackageDialog = lazyComponent(async () => (await import("./PackageDialog")).PackageDialog);

export function ExportDialogs() {
  const { packaged, changedFile } = useExportPrompts();
  if (packaged) return <PackageDialog key={packaged.session_id} />;
  if (!changedFile) return null;
  return (
    <Confirm
      title={strings.changedFile(systemName(changedFile.path))}
      action={strings.overwrite}
      onConfirm={changedFile.overwrite}
      onClose={() => useExportPrompts.setState({ changedFile: null })}
    >
      {strings.changedFileDetail}
    </Confirm>
  );
}
