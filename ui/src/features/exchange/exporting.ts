// Asks where an export goes, and writes it.
import { create } from "zustand";
import { useEntries } from "@/entities/notebook/store";
import { fileStemOf } from "@/entities/session/title";
import { call, deliver, pickDestination } from "@/shared/api/backend";
import type { Exported, ExportSession, Session } from "@/shared/api/bindings";
import { isRefusal } from "@/shared/api/refusal";
import { showConversation } from "@/shared/navigation/tabs";
import { without } from "@/shared/state/collections";
import { runInBackground } from "@/shared/state/notices";
import { PACKAGE_EXTENSION } from "./drops/intent";
import { strings } from "./strings";

export type Format = keyof typeof strings.formats;

/** Each session's last export, or an import that left something out, until it is dismissed. */
export const useExports = create<Record<string, Exported & { isDone: boolean; isImport?: boolean }>>(() => ({}));
export const dismissExport = (sessionId: string) => useExports.setState((all) => without(all, sessionId), true);

interface ExportPrompts {
  /** The session whose package is being listed. */
  packaged: Session | null;
  /** A file that has changed outside Assay, and the action that overwrites it. */
  changedFile: { path: string; overwrite: () => void } | null;
}
export const useExportPrompts = create<ExportPrompts>(() => ({ packaged: null, changedFile: null }));

/** The allowed extensions. The first is the default. */
function extensionsOf(format: Format): string[] {
  if (format === "html") return ["html"];
  if (format === "markdown") return ["md"];
  if (format === "bibtex") return ["bib"];
  if (format === "package") return [PACKAGE_EXTENSION];
  const code = useEntries.getState().entries.filter(({ cell }) => cell.kind === "code");
  return new Set(code.map(({ cell }) => cell.language)).size > 1 ? ["qmd"] : ["ipynb", "qmd"];
}

/** Writes a notebook or a report. If the file has changes that the session lacks, the user is asked first. */
async function writeDocument(format: Format, session_id: string, path: string, overwrite = false) {
  const writing =
    format === "html" || format === "markdown"
      ? call("export_report", { session_id, path, overwrite })
      : call("export_notebook", { session_id, path, overwrite, everything: format === "everything" });
  try {
    await trackExport(session_id, path, writing);
  } catch (error) {
    if (overwrite || !isRefusal(error, "busy")) throw error;
    const changedFile = { path, overwrite: () => runInBackground(writeDocument(format, session_id, path, true)) };
    useExportPrompts.setState({ changedFile });
  }
}

/**
 * GTK adds no extension. If it is missing, reopen the dialog with it added, since only the dialog confirms overwriting.
 */
async function destination(format: Format, stem: string): Promise<string | null> {
  const name = strings.formats[format].label;
  const extensions = extensionsOf(format);
  const path = await pickDestination(strings.export, `${stem}.${extensions[0]}`, { name, extensions });
  const fits = path === null || extensions.some((extension) => path.toLowerCase().endsWith(`.${extension}`));
  return fits ? path : destination(format, path);
}

const destinationFor = (format: Format, session: Session) => destination(format, fileStemOf(session));

/** `turnId` limits BibTeX to one answer's sources. A package's contents are listed first. */
export async function exportAs(format: Format, session: Session, turnId?: string) {
  if (format === "package") return useExportPrompts.setState({ packaged: session });
  const { session_id } = session;
  const path = await destinationFor(format, session);
  if (path === null) return;
  if (format !== "bibtex") return writeDocument(format, session_id, path);
  await trackExport(session_id, path, call("export_bibtex", { session_id, path, turn_id: turnId }));
}

export async function exportPackage(session: Session, choices: Pick<ExportSession, "earlier_versions" | "leave_out">) {
  const { session_id } = session;
  const path = await destinationFor("package", session);
  if (path !== null) await trackExport(session_id, path, call("export_session", { session_id, path, ...choices }));
}

/** Shows an export while it is written, and then where it went. */
export async function trackExport(id: string, path: string, writing: Promise<Exported>) {
  showConversation();
  useExports.setState({ [id]: { path, notes: [], isDone: false } });
  try {
    useExports.setState({ [id]: { ...(await deliver(path, writing)), isDone: true } });
  } catch (error) {
    dismissExport(id);
    throw error;
  }
}
