// Adds tags to the selected cells, and takes them off.
import { Plus, X } from "lucide-react";
import { useEffect, useRef, useState } from "react";
import { putEntry } from "@/entities/notebook/reducer";
import { entryMirror, findEntry, useEntries } from "@/entities/notebook/store";
import { call } from "@/shared/api/backend";
import { messageOf } from "@/shared/api/refusal";
import { Callout } from "@/shared/design/Callout";
import { Dialog } from "@/shared/design/Dialog";
import { enqueue } from "./commandMode";
import { strings } from "./strings";

/** The first two change how Assay runs a cell. Papermill reads the third. */
const KNOWN_TAGS = ["raises-exception", "skip-execution", "parameters"];
const MAX_OFFERED = 20;

interface Props {
  sessionId: string;
  entryIds: string[];
  onClose: () => void;
}

export function TagsDialog({ sessionId, entryIds, onClose }: Props) {
  const entries = useEntries((state) => state.entries);
  const [text, setText] = useState("");
  const [failure, setFailure] = useState<string>();
  const field = useRef<HTMLInputElement>(null);
  // This runs after the dialog has opened and taken the focus.
  useEffect(() => {
    field.current?.focus();
  }, []);

  const chosen = entries.filter((entry) => entryIds.includes(entry.entry_id));
  const present = [...new Set(chosen.flatMap((entry) => entry.tags))];
  const offered = [...new Set([...entries.flatMap((entry) => entry.tags), ...KNOWN_TAGS])]
    .filter((tag) => chosen.some((entry) => !entry.tags.includes(tag)))
    .slice(0, MAX_OFFERED);

  function changeTags(change: (tags: string[]) => string[]) {
    setFailure(undefined);
    field.current?.focus();
    enqueue(sessionId, async () => {
      try {
        for (const entry_id of entryIds) {
          const tags = change(findEntry(sessionId, entry_id)?.tags ?? []);
          await entryMirror.load(sessionId, call("set_tags", { session_id: sessionId, entry_id, tags }), putEntry);
        }
      } catch (error) {
        setFailure(messageOf(error));
      }
    });
  }

  function addTyped() {
    const typed = text.split(",").flatMap((tag) => tag.trim() || []);
    setText("");
    if (typed.length > 0) changeTags((tags) => [...tags, ...typed]);
  }

  return (
    <Dialog title={strings.tags.title(chosen.length)} className="sheet tags-dialog" onClose={onClose}>
      <div className="sheet-body">
        <div className="tag-list">
          {present.length === 0 && <p className="hint">{strings.tags.none}</p>}
          {present.map((tag) => (
            <button
              key={tag}
              className="chip present"
              aria-label={strings.tags.remove(tag)}
              onClick={() => changeTags((tags) => tags.filter((other) => other !== tag))}
            >
              <span className="truncate">{tag}</span>
              <X />
            </button>
          ))}
        </div>
        <form
          onSubmit={(event) => {
            event.preventDefault();
            addTyped();
          }}
        >
          <input
            ref={field}
            className="input"
            aria-label={strings.tags.field}
            placeholder={strings.tags.field}
            autoComplete="off"
            spellCheck={false}
            value={text}
            onChange={(event) => setText(event.target.value)}
          />
          <button className="button" disabled={text.trim() === ""}>
            {strings.tags.addTyped}
          </button>
        </form>
        {failure && <Callout tone="error">{failure}</Callout>}
        <div className="tag-list">
          {offered.map((tag) => (
            <button
              key={tag}
              className="chip"
              aria-label={strings.tags.add(tag)}
              onClick={() => changeTags((tags) => [...tags, tag])}
            >
              <Plus />
              <span className="truncate">{tag}</span>
            </button>
          ))}
        </div>
      </div>
    </Dialog>
  );
}
