// Exactly what one model call sent. Only a bounded part is laid out at a time, as a body can be tens of megabytes.
import { ChevronLeft, ChevronRight } from "lucide-react";
import { useEffect, useMemo, useState } from "react";
import { exactTokens } from "@/entities/turn/tokens";
import { call } from "@/shared/api/backend";
import type { Sent, Span } from "@/shared/api/bindings";
import { messageOf } from "@/shared/api/refusal";
import { Callout } from "@/shared/design/Callout";
import { CopyButton } from "@/shared/design/CopyButton";
import { Dialog } from "@/shared/design/Dialog";
import { IconButton } from "@/shared/design/IconButton";
import { formatBytes, formatDateTime } from "@/shared/design/quantities";
import { SegmentedControl } from "@/shared/design/SegmentedControl";
import { Spinner } from "@/shared/design/Spinner";
import { Readable } from "./Readable";
import { sectionsOf } from "./request";
import "./sent.css";
import { strings } from "./strings";

const PAGE_CHARS = 20_000;
const VIEWS = ["readable", "raw"] as const;
const words = strings.sent;

export function SentDialog({ sessionId, span, onClose }: { sessionId: string; span: Span; onClose: () => void }) {
  const [sent, setSent] = useState<Sent>();
  const [failure, setFailure] = useState<string>();
  useEffect(() => {
    call("get_sent", { session_id: sessionId, span_id: span.span_id }).then(setSent, (error: unknown) =>
      setFailure(messageOf(error)),
    );
  }, [sessionId, span.span_id]);
  return (
    <Dialog title={words.title} className="sent" onClose={onClose}>
      {sent ? (
        <Body sent={sent} span={span} />
      ) : (
        <div className="pane-empty">
          {failure === undefined ? <Spinner label={words.loading} /> : <Callout tone="error">{failure}</Callout>}
        </div>
      )}
    </Dialog>
  );
}

function Body({ sent: { url, body }, span }: { sent: Sent; span: Span }) {
  const [view, setView] = useState<(typeof VIEWS)[number]>("readable");
  const sections = useMemo(() => sectionsOf(body), [body]);
  const bytes = useMemo(() => new Blob([body]).size, [body]);
  const facts = [
    formatDateTime(span.started_at, "medium"),
    formatBytes(bytes),
    span.tokens && exactTokens(span.tokens),
  ];
  return (
    <>
      <div className="sent-bar">
        <div>
          <code>{url}</code>
          <p className="hint">{facts.filter(Boolean).join(" · ")}</p>
        </div>
        {sections && (
          <SegmentedControl label={words.view} options={VIEWS} names={words.views} value={view} onChange={setView} />
        )}
        <CopyButton text={body} />
      </div>
      {sections && view === "readable" ? <Readable sections={sections} /> : <Raw body={body} />}
    </>
  );
}

function Raw({ body }: { body: string }) {
  const [page, setPage] = useState(0);
  const pages = Math.max(Math.ceil(body.length / PAGE_CHARS), 1);
  // A page boundary must not split a surrogate pair.
  const edge = (at: number) => at * PAGE_CHARS + Number(/[\udc00-\udfff]/.test(body.charAt(at * PAGE_CHARS)));
  return (
    <>
      <pre key={page} className="sent-body raw" tabIndex={0}>
        {body.slice(edge(page), edge(page + 1))}
      </pre>
      <footer className="actions">
        <span className="hint spacer">{words.note}</span>
        {pages > 1 && (
          <>
            <IconButton
              icon={ChevronLeft}
              label={words.previous}
              disabled={page === 0}
              onClick={() => setPage(page - 1)}
            />
            <span className="hint">{words.page(page + 1, pages)}</span>
            <IconButton
              icon={ChevronRight}
              label={words.next}
              disabled={page + 1 === pages}
              onClick={() => setPage(page + 1)}
            />
          </>
        )}
      </footer>
    </>
  );
}
