// The menu that opens a folder, a notebook or a package as a session.
import { FolderOpen, NotebookText, PackageOpen } from "lucide-react";
import { pickFiles, pickFolder } from "@/shared/api/backend";
import { Menu, MenuItem } from "@/shared/design/Menu";
import { Spinner } from "@/shared/design/Spinner";
import { runInBackground } from "@/shared/state/notices";
import { NOTEBOOK_EXTENSIONS, PACKAGE_EXTENSION } from "./drops/intent";
import { openAsSessions, openInPlace, useOpening } from "./opening";
import { strings } from "./strings";

async function browseForFolder() {
  const folder = await pickFolder(strings.folderDialog);
  if (folder !== null) await openInPlace(folder);
}

const browse = (name: string, extensions: string[]) =>
  runInBackground(pickFiles(strings.open, [{ name, extensions }]).then(openAsSessions));

export function OpenMenu() {
  const trigger = useOpening() > 0 ? <Spinner label={strings.opening} /> : <FolderOpen />;
  return (
    <Menu label={strings.open} className="icon-button" trigger={trigger}>
      <MenuItem
        icon={FolderOpen}
        label={strings.folder}
        detail={strings.folderDetail}
        onSelect={() => runInBackground(browseForFolder())}
      />
      <MenuItem
        icon={NotebookText}
        label={strings.notebook}
        detail={strings.notebookDetail}
        onSelect={() => browse(strings.notebooks, NOTEBOOK_EXTENSIONS)}
      />
      <MenuItem
        icon={PackageOpen}
        label={strings.package}
        detail={strings.packageDetail}
        onSelect={() => browse(strings.packages, [PACKAGE_EXTENSION])}
      />
    </Menu>
  );
}
