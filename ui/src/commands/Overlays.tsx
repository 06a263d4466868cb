// Shows the dialog that a command has opened.
import { Search } from "../search/Search";
import { NewProject } from "../sessions/NewProject";
import { Palette } from "./Palette";
import { ShortcutSheet } from "./ShortcutSheet";
import { closeOverlay, useOverlay } from "./store";

export function Overlays() {
  const { open, query } = useOverlay();
  if (open === "palette") return <Palette />;
  if (open === "search") return <Search firstQuery={query} />;
  if (open === "shortcuts") return <ShortcutSheet />;
  return open === "newProject" && <NewProject onClose={() => closeOverlay("newProject")} />;
}
