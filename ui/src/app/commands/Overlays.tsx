// Shows the dialog that a command has opened.
import { NewProject } from "@/features/sessions/NewProject";
import { Search } from "@/features/sessions/search/Search";
import { closeOverlay, useOverlay } from "@/shared/navigation/overlays";
import { lazyComponent } from "@/shared/state/lazyComponent";
import { Palette } from "./Palette";

const ShortcutSheet = lazyComponent(async () => (await import("./ShortcutSheet")).ShortcutSheet);

export function Overlays() {
  const { open, query } = useOverlay();
  if (open === "palette") return <Palette />;
  if (open === "search") return <Search firstQuery={query} />;
  if (open === "shortcuts") return <ShortcutSheet />;
  return open === "newProject" && <NewProject onClose={() => closeOverlay("newProject")} />;
}
