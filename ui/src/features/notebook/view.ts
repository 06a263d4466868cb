// How the user has set the notebook to look: folded outputs, line numbers, the outline, and which dialog is open.
import { without } from "@/shared/state/collections";
import { persistedStore } from "@/shared/state/persisted";
import { sessionStore } from "@/shared/state/sessionStore";

interface Folds {
  areAllFolded: boolean;
  /** The entries that differ from the rest. */
  exceptIds: string[];
}

const NO_FOLDS: Folds = { areAllFolded: false, exceptIds: [] };

/** By session. */
const useFolds = persistedStore<Folds>("folded-outputs", (sessionId) => sessionId);

export function isFolded(sessionId: string, entryId: string, all = useFolds.getState()): boolean {
  const { areAllFolded, exceptIds } = all[sessionId] ?? NO_FOLDS;
  return areAllFolded !== exceptIds.includes(entryId);
}

export const useIsFolded = (sessionId: string, entryId: string) => useFolds((all) => isFolded(sessionId, entryId, all));

export function setFolded(sessionId: string, entryIds: string[], folded: boolean) {
  if (entryIds.every((id) => isFolded(sessionId, id) === folded)) return;
  const { areAllFolded, exceptIds } = useFolds.getState()[sessionId] ?? NO_FOLDS;
  const others = exceptIds.filter((id) => !entryIds.includes(id));
  useFolds.setState({
    [sessionId]: { areAllFolded, exceptIds: folded === areAllFolded ? others : [...others, ...entryIds] },
  });
}

export function setAllFolded(sessionId: string, folded: boolean) {
  if (folded) useFolds.setState({ [sessionId]: { areAllFolded: true, exceptIds: [] } });
  else useFolds.setState((all) => without(all, sessionId), true);
}

/** These hold for every notebook. */
type Option = "lineNumbers" | "outline";

const useOptions = persistedStore<true>("notebook-view");

export const useOption = (name: Option) => useOptions((options) => name in options);
export const toggleOption = (name: Option) =>
  useOptions.setState((options) => (name in options ? without(options, name) : { ...options, [name]: true }), true);

export type NotebookDialog =
  { name: "tags"; entryIds: string[] } | { name: "runs"; entryId: string } | { name: "changes" };

export const useDialog = sessionStore<NotebookDialog | null>(null);
export const showDialog = (sessionId: string, dialog: NotebookDialog) => useDialog.update(sessionId, () => dialog);
