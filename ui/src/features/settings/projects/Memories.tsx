// A project's memory: read, added to, edited and deleted.
import { Pencil, Trash2 } from "lucide-react";
import { useCallback, useState } from "react";
import { useProjectChanges } from "@/entities/session/projects";
import { call } from "@/shared/api/backend";
import type { Memory, Project } from "@/shared/api/bindings";
import { everyItem } from "@/shared/api/pages";
import { Confirm } from "@/shared/design/Confirm";
import { IconButton } from "@/shared/design/IconButton";
import { Form } from "@/shared/forms/Form";
import { useAction } from "@/shared/forms/useAction";
import { useFetched } from "@/shared/forms/useFetched";
import { useProjectDraft } from "./drafts";
import "./projects.css";
import { strings } from "./strings";

const words = strings.memory;

export function Memories({ project: { project_id, name } }: { project: Project }) {
  const read = useCallback(() => everyItem((page) => call("list_memories", { project_id, ...page })), [project_id]);
  const { value: memories, failure } = useFetched(read, useProjectChanges());
  return (
    <>
      <h3 className="truncate">{words.title(name)}</h3>
      <p className="hint">{words.lead}</p>
      {failure}
      {memories?.length === 0 && <p className="hint">{words.none}</p>}
      {memories?.map((memory) => (
        <MemoryRow key={memory.memory_id} projectId={project_id} memory={memory} />
      ))}
      <MemoryForm projectId={project_id} />
    </>
  );
}

const draftKey = (id: string) => `memory ${id}`;

function MemoryRow({ projectId, memory }: { projectId: string; memory: Memory }) {
  const { memory_id } = memory;
  const draft = useProjectDraft(draftKey(memory_id));
  const [deleting, setDeleting] = useState(false);
  const { start, outcome } = useAction();
  if (draft.text !== undefined) return <MemoryForm projectId={projectId} memoryId={memory_id} />;
  return (
    <>
      <div className="setting-row memory">
        <span className="spacer">
          {memory.text}
          <small>{words.written(memory.session_id !== null, memory.created_at)}</small>
        </span>
        <IconButton icon={Pencil} label={words.edit} onClick={() => draft.setText(memory.text)} />
        <IconButton icon={Trash2} label={words.delete} onClick={() => setDeleting(true)} />
      </div>
      {outcome}
      {deleting && (
        <Confirm
          title={words.confirmTitle}
          action={strings.delete}
          onConfirm={() => start(call("delete_memory", { memory_id }))}
          onClose={() => setDeleting(false)}
        >
          {memory.text}
        </Confirm>
      )}
    </>
  );
}

/** Without `memoryId`, it adds one. */
function MemoryForm({ projectId, memoryId }: { projectId: string; memoryId?: string }) {
  const { text = "", setText, clearIfUnchanged } = useProjectDraft(draftKey(memoryId ?? projectId));
  const { busy, start, clear, outcome } = useAction();
  const editing = memoryId !== undefined;
  const save = () =>
    call("save_memory", { project_id: projectId, memory_id: memoryId, text }).then(() => clearIfUnchanged(text));
  return (
    <Form className="memory-form" onSubmit={() => start(save())} onChange={clear}>
      <textarea
        className="input"
        rows={editing ? 3 : 2}
        autoFocus={editing}
        aria-label={editing ? words.text : words.fresh}
        placeholder={words.fresh}
        value={text}
        onChange={(event) => setText(event.target.value)}
      />
      {outcome}
      <footer className="actions">
        {editing && (
          <button type="button" className="button" onClick={() => clearIfUnchanged(text)}>
            {strings.cancel}
          </button>
        )}
        <button className="button primary" disabled={busy || text.trim() === ""}>
          {editing ? strings.save : words.add}
        </button>
      </footer>
    </Form>
  );
}
