// Where a question is typed.
import { ArrowUp, ListChecks, Paperclip, Square } from "lucide-react";
import { useEffect, useLayoutEffect, useRef, useState } from "react";
import { IconButton } from "../design/IconButton";
import { isComposing } from "../design/keys";
import { AddedFiles } from "../files/AddedFiles";
import { browseForFiles, forgetAdded } from "../files/store";
import { setDraft, useDraft } from "../sessions/drafts";
import { inSession, submitDraft, useOpenId } from "../sessions/store";
import { showSettings, useHasModel } from "../settings/store";
import { attempt } from "../state/notices";
import "./composer.css";
import { ModelPicker } from "./ModelPicker";
import { ask, cancel, useTurnRunning } from "./store";
import { strings } from "./strings";

export function Composer({ onSend }: { onSend: () => void }) {
  const openId = useOpenId();
  const text = useDraft(openId, "question");
  const running = useTurnRunning();
  const hasModel = useHasModel();
  const [plan, setPlan] = useState(false);
  const field = useRef<HTMLTextAreaElement>(null);

  useEffect(() => {
    // The first cell makes a session too, and its author is still typing.
    if (!document.activeElement?.closest(".editor")) field.current?.focus();
  }, [openId]);

  // WebKitGTK has no `field-sizing`.
  useLayoutEffect(() => {
    if (!field.current) return;
    field.current.style.height = "auto";
    field.current.style.height = `${field.current.scrollHeight}px`;
  }, [text]);

  function send() {
    if (running || text.trim() === "") return;
    if (!hasModel) return showSettings("models");
    attempt(submitDraft("question", (id, question) => ask(id, question, plan)));
    setPlan(false);
    forgetAdded();
    onSend();
  }

  return (
    <div className="composer">
      <AddedFiles />
      <textarea
        ref={field}
        rows={1}
        aria-label={strings.question}
        placeholder={plan ? strings.planPlaceholder : strings.placeholder}
        value={text}
        onChange={(event) => setDraft(openId, "question", event.target.value)}
        onKeyDown={(event) => {
          if (event.key !== "Enter" || event.shiftKey || isComposing(event.nativeEvent)) return;
          event.preventDefault();
          send();
        }}
      />
      <div className="composer-tools">
        <IconButton icon={Paperclip} label={strings.attach} onClick={() => attempt(browseForFiles())} />
        <button
          className="button quiet small plan"
          title={strings.planHint}
          aria-pressed={plan}
          onClick={() => setPlan(!plan)}
        >
          <ListChecks />
          {strings.plan}
        </button>
        <span className="spacer" />
        <ModelPicker />
        {running ? (
          <IconButton className="send" icon={Square} label={strings.stop} onClick={() => inSession(cancel)} />
        ) : (
          <IconButton
            className="send"
            icon={ArrowUp}
            label={strings.send}
            disabled={text.trim() === ""}
            onClick={send}
          />
        )}
      </div>
    </div>
  );
}
