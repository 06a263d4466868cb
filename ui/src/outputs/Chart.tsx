// A Plotly figure. The library is read when a figure first comes into view, and runs only in the isolated frame.
import { useEffect, useMemo, useRef, useState } from "react";
import type { JsonValue } from "../api/bindings";
import { Spinner } from "../design/Spinner";
import { attempt } from "../state/notices";
import { HtmlFrame } from "./HtmlFrame";
import { chartPage } from "./scripts";
import { strings } from "./strings";

export function Chart({ figure }: { figure: JsonValue }) {
  const box = useRef<HTMLDivElement>(null);
  const [library, setLibrary] = useState<string>();
  const html = useMemo(() => chartPage(figure), [figure]);

  useEffect(() => {
    const observer = new IntersectionObserver((entries) => {
      if (!entries.some((entry) => entry.isIntersecting)) return;
      observer.disconnect();
      attempt(import("plotly.js-dist-min/plotly.min.js?raw").then((source) => setLibrary(source.default)));
    });
    if (box.current) observer.observe(box.current);
    return () => observer.disconnect();
  }, []);

  return (
    <div ref={box} className="chart">
      {library === undefined ? (
        <Spinner label={strings.figure} />
      ) : (
        <HtmlFrame html={html} library={library} firstHeight={420} />
      )}
    </div>
  );
}
