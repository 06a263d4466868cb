// Shows ssh's prompts: passwords, second factors and new host keys.
import { useEffect, useId, useRef, useState } from "react";
import { useSettingsState } from "@/entities/settings/store";
import type { LoginPrompt } from "@/shared/api/bindings";
import { Dialog } from "@/shared/design/Dialog";
import { tabStopIfScrolling } from "@/shared/design/overflow";
import { Form } from "@/shared/forms/Form";
import { runInBackground } from "@/shared/state/notices";
import "./jobs.css";
import { answerLogin, forgetLogin, loadLogins, useLogins } from "./logins";
import { strings } from "./strings";

const words = strings.login;

export function LoginDialog() {
  const prompt = useLogins(({ open }) => open.find((loginPrompt) => loginPrompt.kind !== "notice") ?? open[0]);
  // Dialogs stack in the order that they opened, so this one opens anew when the settings do.
  const inSettings = useSettingsState(({ page }) => page !== null);
  useEffect(() => {
    runInBackground(loadLogins());
  }, []);
  return prompt && <Question key={`${prompt.request_id} ${inSettings}`} login={prompt} />;
}

/** If the user is typing elsewhere, the field is not focused: the rest of a sentence must not become a password. */
function isWriting(): boolean {
  const field = document.activeElement;
  if (field instanceof HTMLTextAreaElement) return field.value !== "";
  return field instanceof HTMLElement && field.isContentEditable;
}

function Question({ login: { request_id, compute, prompt, kind } }: { login: LoginPrompt }) {
  const [secret, setSecret] = useState("");
  const [interrupts] = useState(isWriting);
  const field = useRef<HTMLInputElement>(null);
  const promptId = useId();
  useEffect(() => {
    if (!interrupts) field.current?.focus();
  }, [interrupts]);
  const answer = (text: string | null) => runInBackground(answerLogin(request_id, text));
  return (
    <Dialog
      title={words.title(compute)}
      className="login"
      onClose={() => (kind === "notice" ? forgetLogin(request_id) : answer(null))}
    >
      <Form data-kind={kind} onSubmit={() => answer(kind === "confirm" ? "yes" : secret)}>
        <p className="hint">{words.lead[kind]}</p>
        <pre ref={tabStopIfScrolling()} id={promptId}>
          {prompt.trim()}
        </pre>
        {kind === "secret" && (
          <input
            ref={field}
            className="input"
            type="password"
            autoComplete="off"
            aria-labelledby={promptId}
            value={secret}
            onChange={(event) => setSecret(event.target.value)}
          />
        )}
        <footer className="actions">
          <button type="button" className="button" onClick={() => answer(null)}>
            {words.cancel}
          </button>
          {kind !== "notice" && (
            <button className="button primary">{kind === "secret" ? words.send : words.yes}</button>
          )}
        </footer>
      </Form>
    </Dialog>
  );
}
