// Asks where an export goes, and writes it.
import { create } from "zustand";
import { call, pickDestination } from "../api/backend";
import type { Exported, Session } from "../api/bindings";
import { PACKAGE_ENDING } from "../drops/intent";
import { useEntries } from "../notebook/store";
import { titleOf } from "../sessions/strings";
import { without } from "../state/collections";
import { strings } from "./strings";

export type Format = keyof typeof strings.formats;

const NAME_CHARS = 60;

/** Each session's last export, until it is dismissed. */
export const useExports = create<Record<string, Exported & { isDone: boolean }>>(() => ({}));
export const dismissExport = (sessionId: string) => useExports.setState((all) => without(all, sessionId), true);

/** The first is the one that is offered. */
function endingsOf(format: Format): string[] {
  if (format === "html") return ["html"];
  if (format === "markdown") return ["md"];
  if (format === "bibtex") return ["bib"];
  if (format === "package") return [PACKAGE_ENDING];
  const code = useEntries.getState().entries.filter(({ cell }) => cell.kind === "code");
  return new Set(code.map(({ cell }) => cell.language)).size > 1 ? ["qmd"] : ["ipynb", "qmd"];
}

function write(format: Format, session_id: string, path: string, turn_id?: string): Promise<Exported> {
  if (format === "bibtex") return call("export_bibtex", { session_id, path, turn_id });
  if (format === "package") return call("export_session", { session_id, path });
  if (format === "html" || format === "markdown") return call("export_report", { session_id, path });
  return call("export_notebook", { session_id, path, everything: format === "everything" });
}

/** GTK adds no ending. The dialog comes back with one, since only the dialog asks before a file is replaced. */
async function destination(format: Format, stem: string): Promise<string | null> {
  const [name, extensions] = [strings.formats[format].label, endingsOf(format)];
  const path = await pickDestination(strings.export, `${stem}.${extensions[0]}`, { name, extensions });
  const fits = path === null || extensions.some((ending) => path.toLowerCase().endsWith(`.${ending}`));
  return fits ? path : destination(format, path);
}

/** `turnId` limits BibTeX to one answer's sources. */
export async function exportAs(format: Format, session: Session, turnId?: string) {
  const id = session.session_id;
  const stem = [...titleOf(session).replace(/[\s\\/:*?"<>|]+/g, " ")].slice(0, NAME_CHARS).join("");
  const path = await destination(format, stem.replace(/^[. ]+|[. ]+$/g, "") || titleOf(undefined));
  if (path !== null) await announce(id, path, write(format, id, path, turnId));
}

/** Shows an export while it is written, and then where it went. */
export async function announce(id: string, path: string, writing: Promise<Exported>) {
  useExports.setState({ [id]: { path, notes: [], isDone: false } });
  try {
    useExports.setState({ [id]: { ...(await writing), isDone: true } });
  } catch (refusal) {
    dismissExport(id);
    throw refusal;
  }
}
