// Highlighted code without an editor, which keeps long notebooks light.
import { highlightCode } from "@lezer/highlight";
import { memo, type ReactNode } from "react";
import "./editor.css";
import { strings } from "./strings";
import { highlighter, languageOf } from "./syntax";

const MOST_CHARS = 20_000;

export const Code = memo(function Code({ code, syntax }: { code: string; syntax: string }) {
  const shown = code.slice(0, MOST_CHARS);
  const tree = languageOf(syntax)?.parser.parse(shown);
  const parts: ReactNode[] = [];
  const put = (text: string, classes = "") =>
    parts.push(
      classes ? (
        <span key={parts.length} className={classes}>
          {text}
        </span>
      ) : (
        text
      ),
    );
  if (tree) highlightCode(shown, tree, highlighter, put, () => put("\n"));
  else put(shown);
  if (code.length > shown.length) put(`\n${strings.more(code.length - shown.length)}`, "tok-comment");
  // The last line feed gives an empty last line its height, as in the editor.
  return (
    <pre className="code">
      {parts}
      {"\n"}
    </pre>
  );
});
