// How many tokens a turn may use before it asks.
import { useState } from "react";
import { updateSettings } from "@/entities/settings/store";
import type { Settings } from "@/shared/api/bindings";
import { Form } from "@/shared/forms/Form";
import { useAction } from "@/shared/forms/useAction";
import { strings } from "./strings";
import { tokensIn } from "./tokenCount";

const words = strings.budget;

export function TokenBudget({ settings: { token_budget: saved } }: { settings: Settings }) {
  const [typed, setTyped] = useState<string | null>(null);
  const { busy, start, clear, outcome } = useAction();

  async function save(text: string) {
    await updateSettings({ token_budget: tokensIn(text) });
    setTyped((now) => (now === text ? null : now));
    return strings.saved;
  }

  return (
    <>
      <h3>{words.title}</h3>
      <Form className="token-budget" onSubmit={() => typed !== null && start(save(typed))}>
        <p className="hint">{words.lead}</p>
        <div className="field-row">
          <input
            className="input"
            name="token_budget"
            aria-label={words.title}
            placeholder={words.none}
            value={typed ?? (saved === 0 ? "" : saved.toLocaleString("en"))}
            onChange={(event) => {
              setTyped(event.target.value);
              clear();
            }}
          />
          <button className="button" disabled={busy || typed === null}>
            {strings.save}
          </button>
        </div>
        {outcome}
      </Form>
    </>
  );
}
