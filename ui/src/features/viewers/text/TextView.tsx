// Any file as text that can be edited, or else by its type and size.
import { useState } from "react";
import { keyOf, setDraft, useDrafts } from "@/entities/file/drafts";
import { call } from "@/shared/api/backend";
import type { TextFile } from "@/shared/api/bindings";
import { isRefusal } from "@/shared/api/refusal";
import { Callout } from "@/shared/design/Callout";
import { Confirm } from "@/shared/design/Confirm";
import { formatBytes } from "@/shared/design/quantities";
import { showError } from "@/shared/state/notices";
import { paramsOf, readStart, type Source, type ViewProps } from "../contents";
import { KindIcon } from "../KindIcon";
import { nameOf } from "../kinds";
import { Failure, useLoaded, Waiting } from "../Loaded";
import { ViewerTools } from "../ViewerTools";
import { FileEditor } from "./FileEditor";
import { strings } from "./strings";
import "./text.css";

/** A file that is not text has only a size. */
async function read(source: Source): Promise<{ file?: TextFile; size?: number }> {
  try {
    const file = await call("read_text", paramsOf(source));
    if (!file.text.includes("\0")) return { file };
  } catch (error) {
    if (!isRefusal(error, "invalid")) throw error;
  }
  return { size: (await readStart(source, 1)).size };
}

export function TextView({ source, edit }: ViewProps) {
  const { value, failure, retry } = useLoaded(source, read);
  const draft = useDrafts((drafts) => drafts[keyOf(source)]);
  const [saved, setSaved] = useState<{ over: typeof value; file: TextFile }>();
  const [asking, setAsking] = useState<"replace" | "discard" | null>(null);
  const [saving, setSaving] = useState(false);
  const file = saved && saved.over === value ? saved.file : value?.file;
  const shown = draft ?? file;
  const name = nameOf(source.path);

  if (!value && failure === undefined) return <Waiting />;
  if (!shown) {
    if (failure !== undefined) return <Failure message={failure} onRetry={retry} />;
    return <NotText path={source.path} size={value?.size ?? 0} />;
  }

  async function save(replacing: boolean) {
    if (!draft || saving) return;
    setSaving(true);
    try {
      const { sessionId, path } = source;
      const stamp = replacing ? null : draft.stamp;
      const written = await call("save_text", { session_id: sessionId, path, text: draft.text, stamp });
      setSaved({ over: value, file: written });
      // What was typed meanwhile is an edit of the saved text.
      const text = useDrafts.getState()[keyOf(source)]?.text ?? draft.text;
      setDraft(source, text === draft.text ? null : { text, stamp: written.stamp });
      retry();
    } catch (error) {
      if (!replacing && (isRefusal(error, "busy") || isRefusal(error, "not_found"))) setAsking("replace");
      else showError(error);
    } finally {
      setSaving(false);
    }
  }

  const stored = source.version !== undefined;
  const close = () => setAsking(null);
  return (
    <>
      <ViewerTools>
        <span className="hint spacer truncate">
          {[
            source.path.includes("/") && source.path,
            file?.encoding,
            stored && strings.stored,
            draft && strings.unsaved,
          ]
            .filter(Boolean)
            .join(" · ")}
        </span>
        {draft && (
          <>
            <button className="button small quiet" onClick={() => setAsking("discard")}>
              {strings.discard}
            </button>
            <button className="button small primary" disabled={saving} onClick={() => save(false)}>
              {strings.save}
            </button>
          </>
        )}
      </ViewerTools>
      {failure !== undefined && <Callout tone="warning">{strings.unreadable(failure)}</Callout>}
      {file?.is_cut && !draft && <Callout tone="info">{strings.cut}</Callout>}
      {draft && file && !saving && draft.stamp !== file.stamp && <Callout tone="warning">{strings.changed}</Callout>}
      <FileEditor
        path={source.path}
        value={shown.text}
        readOnly={stored || (!draft && Boolean(file?.is_cut))}
        onChange={(text) => setDraft(source, text === file?.text && !saving ? null : { text, stamp: shown.stamp })}
        edit={edit}
        onSave={() => save(false)}
      />
      {asking === "replace" && (
        <Confirm title={strings.replaceTitle} action={strings.replace} onConfirm={() => save(true)} onClose={close}>
          {strings.replaceWhy(name)}
        </Confirm>
      )}
      {asking === "discard" && (
        <Confirm
          title={strings.discardTitle}
          action={strings.discard}
          onConfirm={() => setDraft(source, null)}
          onClose={close}
        >
          {strings.discardWhy(name)}
        </Confirm>
      )}
    </>
  );
}

const NotText = ({ path, size }: { path: string; size: number }) => (
  <div className="viewer-middle">
    <KindIcon path={path} />
    <strong>
      {strings.type(/\.([^./]+)$/.exec(path)?.[1] ?? "")} · {formatBytes(size)}
    </strong>
    <p className="hint">{strings.notText}</p>
  </div>
);
