// The menu that opens a folder, a notebook or a package.
import { FolderOpen, NotebookText, PackageOpen } from "lucide-react";
import { Menu, MenuItem } from "@/shared/design/Menu";
import { Spinner } from "@/shared/design/Spinner";
import { runInBackground } from "@/shared/state/notices";
import { browseForFolder, browseForNotebooks, browseForPackages, useOpening } from "./opening";
import { strings } from "./strings";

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
        onSelect={() => runInBackground(browseForNotebooks())}
      />
      <MenuItem
        icon={PackageOpen}
        label={strings.package}
        detail={strings.packageDetail}
        onSelect={() => runInBackground(browseForPackages())}
      />
    </Menu>
  );
}
