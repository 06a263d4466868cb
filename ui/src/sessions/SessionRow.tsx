// One session in the sidebar: open, rename, delete.
import { Ellipsis, Hand, Pencil, Trash2 } from "lucide-react";
import { useState } from "react";
import type { Session } from "../api/bindings";
import { Confirm } from "../design/Confirm";
import { isComposing } from "../design/keys";
import { Menu, MenuItem } from "../design/Menu";
import { Spinner } from "../design/Spinner";
import { useIsAsking } from "../requests/store";
import { attempt } from "../state/notices";
import { deleteSession, openSession, renameSession } from "./store";
import { strings, titleOf } from "./strings";

export function SessionRow({ session, open, working }: { session: Session; open: boolean; working: boolean }) {
  const [doing, setDoing] = useState<"rename" | "delete" | null>(null);
  const id = session.session_id;
  const asking = useIsAsking(id);
  const title = titleOf(session);
  const done = () => setDoing(null);

  if (doing === "rename") {
    return (
      <input
        className="input session-name"
        aria-label={strings.name}
        defaultValue={title}
        autoFocus
        onFocus={(event) => event.target.select()}
        onBlur={(event) => {
          const name = event.target.value.trim();
          if (name !== "" && name !== title) attempt(renameSession(id, name));
          done();
        }}
        onKeyDown={(event) => {
          if (isComposing(event.nativeEvent)) return;
          if (event.key === "Escape") event.currentTarget.value = title;
          if (event.key === "Escape" || event.key === "Enter") event.currentTarget.blur();
        }}
      />
    );
  }
  return (
    <div className="session-row" data-open={open}>
      <button
        className="session-title truncate"
        title={title}
        aria-current={open}
        onClick={() => openSession(id)}
        onDoubleClick={() => setDoing("rename")}
      >
        {title}
      </button>
      {asking && (
        <span className="asking" role="img" aria-label={strings.asking} title={strings.asking}>
          <Hand />
        </span>
      )}
      {working && !asking && <Spinner label={strings.working} />}
      <Menu label={strings.actions(title)} className="icon-button" trigger={<Ellipsis />}>
        <MenuItem icon={Pencil} label={strings.rename} onSelect={() => setDoing("rename")} />
        <MenuItem icon={Trash2} label={strings.delete} danger onSelect={() => setDoing("delete")} />
      </Menu>
      {doing === "delete" && (
        <Confirm
          title={strings.confirmTitle}
          action={strings.delete}
          onConfirm={() => attempt(deleteSession(id))}
          onClose={done}
        >
          {strings.confirm(title, session.in_place)}
        </Confirm>
      )}
    </div>
  );
}
