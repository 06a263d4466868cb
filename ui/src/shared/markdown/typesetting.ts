// KaTeX, which is loaded when the first formula is shown, and the LaTeX that Jupyter takes but KaTeX does not.
import type { Root } from "hast";
import katex, { type KatexOptions } from "katex";
import "katex/dist/katex.min.css";
import type { Options } from "react-markdown";
import rehypeKatex from "rehype-katex";
import { elementsOf, textOf } from "./tree";

const MACROS = {
  "\\mbox": "\\text",
  "\\label": "\\@firstoftwo{}",
  "\\require": "\\@firstoftwo{}",
  "\\ref": "\\text",
  "\\eqref": "(\\text{#1})",
  "\\hdots": "\\ldots",
};

const REWRITES: [RegExp, string][] = [
  // Jupyter numbers no equation. KaTeX would count through the whole window.
  [/\\(begin|end)\{(align|alignat|equation|gather)\}/g, "\\$1{$2*}"],
  [/\\(begin|end)\{multline\*?\}/g, "\\$1{gather*}"],
  [/\\(begin|end)\{flalign\*?\}/g, "\\$1{align*}"],
  [/\\begin\{eqnarray\*?\}/g, "\\begin{darray}{rcl}"],
  [/\\end\{eqnarray\*?\}/g, "\\end{darray}"],
  // KaTeX refuses to define a name twice, and to redefine one that it lacks.
  [/\\(?:re)?newcommand\*?\s*\{?(\\[a-zA-Z]+)\}?/g, "\\def$1{}\\renewcommand{$1}"],
  [/\\DeclareMathOperator(\*?)\s*\{(\\[a-zA-Z]+)\}\s*(\{(?:[^{}]|\{[^{}]*\})*\})/g, "\\def$2{\\operatorname$1$3}"],
  // LaTeX takes `V_\max`; KaTeX wants braces around the operator.
  [/(?<=[_^])\\(?:max|min|sup|inf|lim|log|ln|exp|det|deg|dim)(?![a-zA-Z])/g, "{$&}"],
];

/** KaTeX sets these only on a line of their own. */
const NEEDS_DISPLAY = /\\begin\{(?:align|alignat|equation|gather|split|CD)\*?\}|\\tag\b/;

const forKatex = (tex: string) => REWRITES.reduce((text, [from, to]) => text.replace(from, to), tex);

const rehypeRewrite = () => (tree: Root) => {
  for (const element of elementsOf(tree)) {
    const { className } = element.properties;
    if (!Array.isArray(className) || !className.includes("language-math")) continue;
    const value = forKatex(textOf(element));
    element.children = [{ type: "text", value }];
    if (NEEDS_DISPLAY.test(value)) className.push("math-display");
  }
};

/** A macro lasts to the end of the text that defines it. `definitions` are formulas that define some beforehand. */
export function plugins(definitions: string[] = []): NonNullable<Options["rehypePlugins"]> {
  const options: KatexOptions = {
    strict: false,
    maxSize: 50,
    errorColor: "var(--danger)",
    macros: { ...MACROS },
    globalGroup: true,
  };
  for (const tex of definitions) {
    try {
      katex.renderToString(forKatex(tex), { ...options, displayMode: true });
    } catch {
      // The cell that holds this formula shows its error.
    }
  }
  return [rehypeRewrite, [rehypeKatex, options]];
}
