// A notebook's Markdown, from a cell or an output. It shares the notebook's folder, anchors and macros.
import { useShallow } from "zustand/react/shallow";
import { useSession } from "@/entities/notebook/session";
import { revealEntry, useEntries } from "@/entities/notebook/store";
import type { Entry } from "@/shared/api/bindings";
import { hasAnchor, scrollToAnchor } from "@/shared/markdown/document/anchors";
import { definitionsIn } from "@/shared/markdown/document/formulas";
import { MarkdownDocument } from "@/shared/markdown/document/MarkdownDocument";
import { BaseFolder } from "@/shared/markdown/workspacePath";
import { runInBackground } from "@/shared/state/notices";
import { notebookFolder } from "./folders";
import { strings } from "./strings";

const knownDefinitions = new WeakMap<Entry[], string[]>();

/** Every note on screen asks, so the notebook is read once for each change. */
function definitionsOf(entries: Entry[]): string[] {
  const definitions =
    knownDefinitions.get(entries) ??
    entries.flatMap(({ cell }) => (cell.kind === "markdown" ? definitionsIn(cell.code) : []));
  knownDefinitions.set(entries, definitions);
  return definitions;
}

/** A click in a notebook has made its session the open one. */
async function revealAnchor(name: string) {
  const { entries } = useEntries.getState();
  const entry = entries.find(({ cell }) => cell.kind === "markdown" && hasAnchor(cell.code, name));
  // As in a browser, `#` and `#top` lead to the start.
  const target = entry ?? (/^(?:top)?$/i.test(name) ? entries[0] : undefined);
  if (!target) throw new Error(strings.noAnchor(name));
  await revealEntry(target.entry_id);
  scrollToAnchor(document.querySelector(`[data-source="${CSS.escape(target.cell.cell_id)}"]`), name);
}

const followAnchor = (name: string) => runInBackground(revealAnchor(name));

export function Note({ text, entry }: { text: string; entry?: Entry }) {
  const folder = notebookFolder(useSession());
  const definitions = useEntries(useShallow(({ entries }) => definitionsOf(entries)));
  return (
    <BaseFolder value={folder}>
      <MarkdownDocument
        text={text}
        attachments={entry?.attachments}
        definitions={definitions}
        onAnchor={followAnchor}
      />
    </BaseFolder>
  );
}
