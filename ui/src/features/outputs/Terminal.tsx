// Printed text, with its colours.
import Anser from "anser";
import { memo, useState, type ReactNode } from "react";
import { clip, applyControlCharacters } from "@/entities/cell/streamText";
import { tabStopIfScrolling } from "@/shared/design/overflow";
import { readBars, type Bar } from "./progress";
import { strings } from "./strings";

const COLLAPSED_BUDGET = { lines: 40, chars: 5000 };
/** Printed text is stored at up to 1 MiB, and fits. A value's text can be far longer, and would freeze the window. */
const EXPANDED_BUDGET = { lines: 600_000, chars: 600_000 };
/** Past this, colours are dropped: each would be an element. */
const MAX_COLOURED_CHARS = 100_000;
/** Printed tables are laid out for 80 columns, and at the usual size a pane shows about 70. */
const WIDE_LINE = /^(?=.* {3}).{71}/m;

interface Props {
  text: string;
  className?: string;
  /** Draws each piece of one colour. */
  decorate?: (piece: string) => ReactNode;
}

export const Terminal = memo(function Terminal({ text, className = "", decorate = (piece) => piece }: Props) {
  const [whole, setWhole] = useState(false);
  const settled = applyControlCharacters(text).replace(/[\r\n]$/, "");
  const bars = readBars(settled);
  if (bars) return <div>{bars.map(progress)}</div>;
  const shown = clip(settled, whole ? EXPANDED_BUDGET : COLLAPSED_BUDGET);
  return (
    <div>
      <pre
        ref={tabStopIfScrolling()}
        className={`stream ${className}`}
        data-whole={whole}
        data-wide={WIDE_LINE.test(shown.slice(0, COLLAPSED_BUDGET.chars))}
      >
        {shown.length > MAX_COLOURED_CHARS ? Anser.ansiToText(shown) : colour(shown, decorate)}
      </pre>
      {!whole && shown !== settled && (
        <button className="link-button" onClick={() => setWhole(true)}>
          {strings.showAll}
        </button>
      )}
    </div>
  );
});

function progress({ label, percent, detail }: Bar, key: number) {
  return (
    <div key={key} className="progress">
      {label}
      <div role="progressbar" aria-label={label || strings.progress} aria-valuenow={percent}>
        <div style={{ width: `${percent}%` }} />
      </div>
      {percent}%<span className="hint">{detail}</span>
    </div>
  );
}

function colour(text: string, decorate: (piece: string) => ReactNode) {
  return Anser.ansiToJson(text, { use_classes: true, remove_empty: true }).map(
    ({ content, fg, decorations }, index) => {
      const classes = [fg?.replace("bright-", ""), ...decorations.map((name) => `ansi-${name}`)].join(" ").trim();
      return classes ? (
        <span key={index} className={classes}>
          {decorate(content)}
        </span>
      ) : (
        decorate(content)
      );
    },
  );
}
