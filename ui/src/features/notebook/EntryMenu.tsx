// The actions on one cell.
import {
  ArrowDown,
  ArrowUp,
  BetweenHorizontalEnd,
  BetweenHorizontalStart,
  Ellipsis,
  Pencil,
  Trash2,
} from "lucide-react";
import { strings as cellStrings } from "@/entities/cell/strings";
import { changeSyntax, move, SYNTAXES, syntaxOf } from "@/entities/notebook/actions";
import { select } from "@/entities/notebook/store";
import { runInSession } from "@/entities/session/store";
import type { Entry } from "@/shared/api/bindings";
import { Menu, MenuItem } from "@/shared/design/Menu";
import { insertBeside, remove } from "./arranging";
import { strings } from "./strings";

export function EntryMenu({ entry, first, last }: { entry: Entry; first: boolean; last: boolean }) {
  const insert = (side: "above" | "below") => () => runInSession(() => insertBeside(entry, side, { at: "end" }));
  return (
    <Menu label={strings.actions} className="icon-button entry-menu" trigger={<Ellipsis />}>
      {entry.cell.kind === "markdown" && (
        <MenuItem icon={Pencil} label={strings.edit} onSelect={() => select(entry.entry_id, { at: "end" })} />
      )}
      <MenuItem icon={BetweenHorizontalStart} label={strings.insertAbove} onSelect={insert("above")} />
      <MenuItem icon={BetweenHorizontalEnd} label={strings.insertBelow} onSelect={insert("below")} />
      <MenuItem icon={ArrowUp} label={strings.moveUp} disabled={first} onSelect={() => move(entry, "up")} />
      <MenuItem icon={ArrowDown} label={strings.moveDown} disabled={last} onSelect={() => move(entry, "down")} />
      <hr />
      {SYNTAXES.map((syntax) => (
        <MenuItem
          key={syntax}
          label={cellStrings.syntax[syntax]}
          checked={syntax === syntaxOf(entry.cell)}
          onSelect={() => runInSession((id) => changeSyntax(id, entry, syntax))}
        />
      ))}
      <hr />
      <MenuItem icon={Trash2} label={strings.delete} danger onSelect={() => runInSession((id) => remove(id, entry))} />
    </Menu>
  );
}
