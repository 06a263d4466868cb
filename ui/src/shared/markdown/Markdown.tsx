// The Markdown of a message, with tables, maths and highlighted code. Nearly all HTML stays text, and nothing is fetched.
import { memo, useMemo, type ComponentType, type ReactNode } from "react";
import ReactMarkdown, { type Components, type Options } from "react-markdown";
import remarkGfm from "remark-gfm";
import remarkMath from "remark-math";
import { tabStopIfScrolling } from "@/shared/design/overflow";
import { elements, GFM_OPTIONS, MAX_CHARS, safeUrl, useTypesetting } from "./elements";
import { rehypeMarks, type Mark } from "./marks";
import { normalisedOffsets, normaliseMaths } from "./maths";
import { rehypeTags } from "./tags";

const MAY_HAVE_MATHS = /\$|\\[([]|\\begin\{|[`~]{3} *math/;

const REMARK_PLUGINS: Options["remarkPlugins"] = [
  [remarkGfm, GFM_OPTIONS],
  [remarkMath, { singleDollarTextMath: false }],
];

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
  const components = useMemo((): Components => {
    if (!Marked) return elements;
    return {
      ...elements,
      mark: ({ node, children }) => (
        <Marked indices={String(node?.properties["data-marks"]).split(" ").map(Number)}>{children}</Marked>
      ),
    };
  }, [Marked]);
  const typesetting = useTypesetting(MAY_HAVE_MATHS.test(text));
  if (text.length > MAX_CHARS) return <pre className="stream">{text}</pre>;
  const source = normaliseMaths(text);
  const plugins = [...(marks ? markPlugins(text, source, marks) : []), rehypeTags, ...(typesetting?.plugins() ?? [])];
  return (
    <div ref={tabStopIfScrolling(".katex-display")} className="markdown">
      <ReactMarkdown
        remarkPlugins={REMARK_PLUGINS}
        rehypePlugins={plugins}
        urlTransform={safeUrl}
        components={components}
      >
        {source}
      </ReactMarkdown>
    </div>
  );
});
