// The menu that opens the notebook, a terminal or one of the tools.
import { Plus, type LucideIcon } from "lucide-react";
import { Menu, MenuItem } from "@/shared/design/Menu";
import type { PaneDocument } from "@/shared/navigation/documents";
import { showTab } from "@/shared/navigation/tabs";
import { openTerminal } from "./actions";
import { kindOf } from "./kinds";
import { strings } from "./strings";

const GROUPS = [
  ["notebook", "console", "terminal", "variables", "help"],
  ["timeline", "agents", "jobs"],
] as const;

function Item({ name }: { name: (typeof GROUPS)[number][number] }) {
  const { Icon } = kindOf({ kind: name } as PaneDocument);
  const open = () => (name === "terminal" ? openTerminal() : showTab(name, { focus: true, beside: name === "help" }));
  return <MenuItem icon={Icon as LucideIcon} label={strings.tabs[name]} onSelect={open} />;
}

export function NewTabMenu() {
  const [work, history] = GROUPS.map((names) => names.map((name) => <Item key={name} name={name} />));
  return (
    <Menu label={strings.newTab} className="icon-button" trigger={<Plus />}>
      {work}
      <hr />
      {history}
    </Menu>
  );
}
