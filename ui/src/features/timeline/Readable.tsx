// A model request, message by message. The newest is expanded, and a collapsed one renders only its title.
import { ChevronRight, Image } from "lucide-react";
import { useState } from "react";
import type { Piece, Section } from "./request";
import { strings } from "./strings";

const CHARS_PER_PAGE = 20_000;
const words = strings.sent;

export function Readable({ sections }: { sections: Section[] }) {
  return (
    <div className="sent-body readable">
      {sections.map((section, index) => (
        <SectionView key={index} section={section} newest={index === sections.length - 1} />
      ))}
    </div>
  );
}

function SectionView({ section: { title, pieces }, newest }: { section: Section; newest: boolean }) {
  const [open, setOpen] = useState(newest);
  const preview = pieces.find(({ kind }) => kind !== "image")?.text.slice(0, 200);
  return (
    <section className="work">
      <button className="work-title" aria-expanded={open} onClick={() => setOpen(!open)}>
        <ChevronRight />
        <strong>{title}</strong>
        <code className="truncate">{!open && preview}</code>
        {pieces.some(({ kind }) => kind === "image") && <Image aria-label={words.image} />}
      </button>
      {open && pieces.map((piece, index) => <PieceView key={index} piece={piece} />)}
    </section>
  );
}

function PieceView({ piece: { kind, text } }: { piece: Piece }) {
  const [chars, setChars] = useState(CHARS_PER_PAGE);
  if (kind === "image") return <img src={text} alt={words.image} decoding="async" />;
  return (
    <div className="sent-piece" data-kind={kind}>
      <pre>{text.slice(0, chars)}</pre>
      {text.length > chars && (
        <button className="link-button" onClick={() => setChars(chars + CHARS_PER_PAGE)}>
          {words.more(text.length - chars)}
        </button>
      )}
    </div>
  );
}
