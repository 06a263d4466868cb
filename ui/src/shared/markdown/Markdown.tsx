// Markdown with tables, maths and highlighted code. Nearly all HTML stays text, and nothing is fetched.
import { isValidElement, memo, useMemo, type ComponentType, type ReactNode } from "react";
import ReactMarkdown, { defaultUrlTransform, type Components, type Options } from "react-markdown";
import remarkGfm from "remark-gfm";
import remarkMath from "remark-math";
import { CopyButton } from "@/shared/design/CopyButton";
import { tabStopIfScrolling } from "@/shared/design/overflow";
import { Code } from "@/shared/editor/Code";
import { lazyModule } from "@/shared/state/lazyModule";
import { Link } from "./Link";
import "./markdown.css";
import { rehypeMarks, type Mark } from "./marks";
import { normalisedOffsets, normaliseMaths } from "./maths";
import { Picture } from "./Picture";
import { rehypeTags } from "./tags";

const useTypesetting = lazyModule(() => import("./typesetting"));
const MAY_HAVE_MATHS = /\$|\\[([]|\\begin\{|[`~]{3} *math/;

const options: Options = {
  remarkPlugins: [
    // One tilde means "about" far more often than it strikes out.
    [remarkGfm, { singleTilde: false }],
    [remarkMath, { singleDollarTextMath: false }],
  ],
  urlTransform: (url, key) => (key === "src" && url.startsWith("data:image/") ? url : defaultUrlTransform(url)),
};

const components: Components = {
  a: Link,
  // The box of a task list cannot be changed, so it is no control.
  input: ({ checked }) => (checked ? "☑" : "☐"),
  img: Picture,
  table: ({ children }) => (
    <div ref={tabStopIfScrolling()} className="data-table">
      <table>{children}</table>
    </div>
  ),
  pre({ children }) {
    if (!isValidElement<{ className?: string; children?: string }>(children)) return <pre>{children}</pre>;
    const code = (children.props.children ?? "").replace(/\n$/, "");
    return (
      <div className="code-block">
        <Code code={code} syntax={children.props.className?.replace("language-", "") ?? ""} />
        <CopyButton text={code} />
      </div>
    );
  },
};

/** Parsing more than this would freeze the window, so longer text is shown as it is. */
const MAX_CHARS = 200_000;

interface Props {
  text: string;
  /** Ranges of the text to wrap in the `Marked` component. */
  marks?: Mark[];
  Marked?: ComponentType<{ indices: number[]; children: ReactNode }>;
}

function markPlugins(text: string, source: string, marks: Mark[]): NonNullable<Options["rehypePlugins"]> {
  const starts = normalisedOffsets(
    text,
    marks.map((mark) => mark.start),
  );
  const moved = marks.map((mark, index) => ({ ...mark, start: starts[index] ?? mark.start }));
  return [[rehypeMarks, { source, marks: moved }]];
}

export const Markdown = memo(function Markdown({ text, marks, Marked }: Props) {
  const all = useMemo((): Components => {
    if (!Marked) return components;
    return {
      ...components,
      mark: ({ node, children }) => (
        <Marked indices={String(node?.properties["data-marks"]).split(" ").map(Number)}>{children}</Marked>
      ),
    };
  }, [Marked]);
  const typesetting = useTypesetting(MAY_HAVE_MATHS.test(text));
  if (text.length > MAX_CHARS) return <pre className="stream">{text}</pre>;
  const source = normaliseMaths(text);
  const plugins = [...(marks ? markPlugins(text, source, marks) : []), rehypeTags, ...(typesetting?.plugins ?? [])];
  return (
    <div ref={tabStopIfScrolling(".katex-display")} className="markdown">
      <ReactMarkdown {...options} rehypePlugins={plugins} components={all}>
        {source}
      </ReactMarkdown>
    </div>
  );
});
