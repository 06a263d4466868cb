// Copies text to the clipboard.
import { Check, Copy } from "lucide-react";
import { useState } from "react";
import { runInBackground } from "@/shared/state/notices";
import { IconButton } from "./IconButton";
import { strings } from "./strings";

export function CopyButton({ text }: { text: string }) {
  const [copied, setCopied] = useState(false);
  return (
    <IconButton
      icon={copied ? Check : Copy}
      label={copied ? strings.copied : strings.copy}
      onClick={() => runInBackground(navigator.clipboard.writeText(text).then(() => setCopied(true)))}
      onMouseLeave={() => setCopied(false)}
      onBlur={() => setCopied(false)}
    />
  );
}
