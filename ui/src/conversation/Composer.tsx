// Where a question is typed.
import { ArrowUp, ListChecks, Paperclip, Square } from "lucide-react";
import { useEffect, useLayoutEffect, useRef } from "react";
import { IconButton } from "../design/IconButton";
import { isComposing } from "../design/keys";
import { browseForFiles } from "../drops/store";
import { AddedFiles } from "../files/AddedFiles";
import { forgetAdded } from "../files/arrivals";
import { pasteImages } from "../files/paste";
import { FileOffers } from "../mentions/FileOffers";
import { useMentions } from "../mentions/useMentions";
import { setDraft, useDraft } from "../sessions/drafts";
import { inSession, submitDraft, useOpenId } from "../sessions/store";
import { showSettings, useSettings } from "../settings/store";
import { attempt } from "../state/notices";
import "./composer.css";
import { setMode, useMode } from "./mode";
import { ModelPicker } from "./ModelPicker";
import { steer, useReturned } from "./steering";
import { ask, cancel, useTurnRunning } from "./store";
import { strings } from "./strings";

const PLACEHOLDERS = { ask: "placeholder", plan: "planPlaceholder", revise: "revisePlaceholder" } as const;

export function Composer({ onSend }: { onSend: () => void }) {
  const openId = useOpenId();
  const text = useDraft(openId, "question");
  const running = useTurnRunning();
  // Until the settings have come, the backend is the judge of that.
  const lacksModel = useSettings()?.models.length === 0;
  const mode = useMode(openId);
  const plan = mode !== "ask";
  const returned = useReturned(openId);
  const field = useRef<HTMLTextAreaElement>(null);
  const mentions = useMentions(openId, field, text, (to) => setDraft(openId, "question", to));
  const empty = text.trim() === "";

  useEffect(() => {
    // The first cell makes a session too, and its author is still typing.
    if (!document.activeElement?.closest(".editor")) field.current?.focus();
  }, [openId]);

  // WebKitGTK has no `field-sizing`.
  const fitted = useRef("");
  useLayoutEffect(() => {
    if (!field.current) return;
    // Text that only grew needs no less room, and the field is laid out alone while its height stays.
    if (!text.startsWith(fitted.current)) field.current.style.height = "auto";
    fitted.current = text;
    field.current.style.height = `${field.current.scrollHeight}px`;
  }, [text]);

  function send() {
    if (empty) return;
    if (lacksModel) return showSettings("models");
    attempt(submitDraft("question", running ? steer : (id, question) => ask(id, question, plan)));
    forgetAdded();
    onSend();
  }

  return (
    <div className="composer">
      <FileOffers mentions={mentions} />
      <AddedFiles />
      {returned && !empty && (
        <p className="hint returned" role="status">
          {strings.steerReturned}
        </p>
      )}
      <textarea
        ref={field}
        rows={1}
        aria-label={strings.question}
        placeholder={running ? strings.steerPlaceholder : strings[PLACEHOLDERS[mode]]}
        {...mentions.fieldProps}
        value={text}
        onChange={(event) => setDraft(openId, "question", event.target.value)}
        onPaste={(event) => attempt(pasteImages(event.clipboardData))}
        onKeyDown={(event) => {
          if (isComposing(event.nativeEvent)) return;
          if (mentions.takesKey(event)) return event.preventDefault();
          if (event.key !== "Enter" || event.shiftKey) return;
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
          disabled={running}
          onClick={() => setMode(openId, plan ? "ask" : "plan")}
        >
          <ListChecks />
          {strings.plan}
        </button>
        <span className="spacer" />
        <ModelPicker />
        {running && (
          <IconButton
            className={empty ? "send" : "icon-button"}
            icon={Square}
            label={strings.stop}
            onClick={() => inSession(cancel)}
          />
        )}
        {!(running && empty) && (
          <IconButton className="send" icon={ArrowUp} label={strings.send} disabled={empty} onClick={send} />
        )}
      </div>
    </div>
  );
}
