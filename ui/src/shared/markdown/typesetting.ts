// KaTeX, which is loaded when the first formula is shown.
import "katex/dist/katex.min.css";
import type { Options } from "react-markdown";
import rehypeKatex from "rehype-katex";

export const plugins: Options["rehypePlugins"] = [
  [rehypeKatex, { strict: false, maxSize: 50, errorColor: "var(--danger)" }],
];
