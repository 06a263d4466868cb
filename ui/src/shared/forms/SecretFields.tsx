// Names with secret values: HTTP headers, or a program's variables.
import { X } from "lucide-react";
import { IconButton } from "@/shared/design/IconButton";
import type { SecretPair } from "./secretPairs";

interface Props {
  words: Record<"title" | "add" | "name" | "value" | "remove", string>;
  /** The placeholder of a value that is already saved. */
  savedHint: string;
  pairs: SecretPair[];
  onChange: (pairs: SecretPair[]) => void;
}

export function SecretFields({ words, savedHint, pairs, onChange }: Props) {
  return (
    <div className="field" role="group" aria-label={words.title}>
      {pairs.length > 0 && words.title}
      {pairs.map((pair, index) => (
        <div key={index} className="field-row">
          <input
            className="input"
            aria-label={words.name}
            placeholder={words.name}
            value={pair.name}
            onChange={(event) => onChange(pairs.with(index, { ...pair, name: event.target.value }))}
          />
          <input
            className="input"
            type="password"
            autoComplete="off"
            aria-label={words.value}
            placeholder={pair.name === pair.savedAs ? savedHint : words.value}
            value={pair.value}
            onChange={(event) => onChange(pairs.with(index, { ...pair, value: event.target.value }))}
          />
          <IconButton icon={X} label={words.remove} onClick={() => onChange(pairs.toSpliced(index, 1))} />
        </div>
      ))}
      <button type="button" className="link-button" onClick={() => onChange([...pairs, { name: "", value: "" }])}>
        {words.add}
      </button>
    </div>
  );
}
