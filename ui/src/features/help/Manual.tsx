// The manual: a page of it, or the sections that a search finds.
import { ArrowLeft, TableOfContents } from "lucide-react";
import { useLayoutEffect, useRef, useState } from "react";
import { IconButton } from "@/shared/design/IconButton";
import { scrollToAnchor } from "@/shared/markdown/document/anchors";
import { MarkdownDocument } from "@/shared/markdown/document/MarkdownDocument";
import { WorkspaceFilesContext } from "@/shared/markdown/workspaceFiles";
import { CONTENTS_PAGE, markdownOf, SECTIONS } from "./pages";
import { search } from "./sections";
import { strings } from "./strings";

const MAX_HITS = 50;

interface Place {
  page: string;
  anchor?: string;
  /** While there is one, its hits are shown in place of the page. */
  query: string;
  /** Where it was left. */
  scrollTop?: number;
}

export function Manual() {
  const [place, setPlace] = useState<Place>({ page: CONTENTS_PAGE, query: "" });
  const [earlier, setEarlier] = useState<Place[]>([]);
  const body = useRef<HTMLDivElement>(null);

  useLayoutEffect(() => {
    const { anchor, scrollTop, query } = place;
    const isAtAnchor = scrollTop === undefined && query === "" && anchor && scrollToAnchor(body.current, anchor);
    if (!isAtAnchor) body.current?.scrollTo({ top: scrollTop ?? 0 });
  }, [place]);

  // What was clicked goes with its page, and must not take the focus along.
  const keepFocus = () => body.current?.focus({ preventScroll: true });

  function goTo(page: string, anchor?: string) {
    setEarlier([...earlier, { ...place, scrollTop: body.current?.scrollTop }]);
    setPlace({ page, anchor, query: "" });
    keepFocus();
  }

  function goBack() {
    setPlace(earlier.at(-1) ?? place);
    setEarlier(earlier.slice(0, -1));
    keepFocus();
  }

  function followLink(name: string) {
    const [page = "", anchor] = name.split("#");
    if (page.endsWith(".md")) goTo(page, anchor);
  }

  const hits = place.query.trim() === "" ? undefined : search(SECTIONS, place.query);
  return (
    <>
      <div className="help-bar">
        <input
          className="input"
          aria-label={strings.search}
          placeholder={strings.search}
          spellCheck={false}
          value={place.query}
          onChange={(event) => setPlace({ page: place.page, query: event.target.value })}
          onKeyDown={(event) => event.key === "Enter" && hits?.[0] && goTo(hits[0].page, hits[0].heading)}
        />
        <IconButton icon={ArrowLeft} label={strings.back} disabled={earlier.length === 0} onClick={goBack} />
        <IconButton icon={TableOfContents} label={strings.contents} onClick={() => goTo(CONTENTS_PAGE)} />
      </div>
      <div ref={body} className="help-body manual" tabIndex={0} role="group" aria-label={strings.views.manual}>
        {hits ? (
          <>
            <p className="hint" role="status">
              {strings.found(hits.length)}
            </p>
            {hits.slice(0, MAX_HITS).map(({ page, pageTitle, heading, excerpt }, index) => (
              <button key={index} className="manual-hit" onClick={() => goTo(page, heading)}>
                <strong>{heading === pageTitle ? heading : `${pageTitle} › ${heading}`}</strong>
                <span className="hint">{excerpt}</span>
              </button>
            ))}
          </>
        ) : (
          // Its links to the repository's other files are not the workspace's.
          <WorkspaceFilesContext value={null}>
            <div lang="en">
              <MarkdownDocument key={place.page} text={markdownOf(place.page)} onAnchor={followLink} />
            </div>
          </WorkspaceFilesContext>
        )}
      </div>
    </>
  );
}
