// The languages that are highlighted, and the classes of their tokens.
import { markdownLanguage } from "@codemirror/lang-markdown";
import { pythonLanguage } from "@codemirror/lang-python";
import { StreamLanguage, type Language } from "@codemirror/language";
import { r } from "@codemirror/legacy-modes/mode/r";
import { tagHighlighter, tags } from "@lezer/highlight";

const LANGUAGES = new Map<string, Language>([
  ["python", pythonLanguage],
  ["py", pythonLanguage],
  ["json", pythonLanguage],
  ["r", StreamLanguage.define(r)],
  ["markdown", markdownLanguage],
]);

export { globalCompletion as pythonBuiltins } from "@codemirror/lang-python";

export const languageOf = (syntax: string) => LANGUAGES.get(syntax.toLowerCase());

export const highlighter = tagHighlighter([
  { tag: [tags.keyword, tags.processingInstruction], class: "tok-keyword" },
  { tag: [tags.string, tags.monospace], class: "tok-string" },
  { tag: [tags.number, tags.bool, tags.null, tags.atom], class: "tok-number" },
  { tag: tags.comment, class: "tok-comment" },
  { tag: [tags.function(tags.variableName), tags.function(tags.propertyName), tags.className], class: "tok-name" },
  { tag: [tags.heading, tags.strong], class: "tok-strong" },
]);
