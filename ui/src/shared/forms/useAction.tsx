// Runs a form's action and shows its result in place, since error banners are hidden behind a modal dialog.
import { useState } from "react";
import { messageOf } from "@/shared/api/refusal";
import { Callout } from "@/shared/design/Callout";

export function useAction() {
  const [busy, setBusy] = useState(false);
  const [result, setResult] = useState<{ tone: "success" | "error"; text: string } | null>(null);

  /** If the promise resolves to a string, that is shown as a success message. */
  function start(action: Promise<unknown>) {
    setBusy(true);
    setResult(null);
    action
      .then((text) => typeof text === "string" && setResult({ tone: "success", text }))
      .catch((error: unknown) => setResult({ tone: "error", text: messageOf(error) }))
      .finally(() => setBusy(false));
  }

  return {
    busy,
    start,
    clear: () => setResult(null),
    outcome: result && <Callout tone={result.tone}>{result.text}</Callout>,
  };
}
