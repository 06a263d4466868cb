// The ways to start a session from something that exists.
import { FolderOpen, NotebookText, PackageOpen } from "lucide-react";
import { pickFiles, pickFolder } from "../api/backend";
import { Menu, MenuItem } from "../design/Menu";
import { Spinner } from "../design/Spinner";
import { NOTEBOOK_ENDINGS, PACKAGE_ENDING } from "../drops/intent";
import { attempt } from "../state/notices";
import { openAsSessions, openInPlace, useOpening } from "./opening";
import { strings } from "./strings";

async function browseForFolder() {
  const folder = await pickFolder(strings.folderDialog);
  if (folder !== null) await openInPlace(folder);
}

const browse = (name: string, extensions: string[]) =>
  attempt(pickFiles(strings.open, [{ name, extensions }]).then(openAsSessions));

export function OpenMenu() {
  const trigger = useOpening() > 0 ? <Spinner label={strings.opening} /> : <FolderOpen />;
  return (
    <Menu label={strings.open} className="icon-button" trigger={trigger}>
      <MenuItem
        icon={FolderOpen}
        label={strings.folder}
        detail={strings.folderDetail}
        onSelect={() => attempt(browseForFolder())}
      />
      <MenuItem
        icon={NotebookText}
        label={strings.notebook}
        detail={strings.notebookDetail}
        onSelect={() => browse(strings.notebooks, NOTEBOOK_ENDINGS)}
      />
      <MenuItem
        icon={PackageOpen}
        label={strings.package}
        detail={strings.packageDetail}
        onSelect={() => browse(strings.packages, [PACKAGE_ENDING])}
      />
    </Menu>
  );
}
