// One page of a PDF: its picture, under its text, which can be selected.
import { TextLayer, type PDFDocumentProxy, type RenderTask } from "pdfjs-dist/legacy/build/pdf.mjs";
import { useEffect, useRef } from "react";
import { messageOf } from "@/shared/api/refusal";
import { strings } from "./strings";

/** WebKit draws nothing on a larger canvas. */
const MAX_PIXELS = 16e6;

interface Props {
  pdf: PDFDocumentProxy;
  number: number;
  /** The room that it has. */
  width: number;
  height: number;
}

export function Page({ pdf, number, width, height }: Props) {
  const box = useRef<HTMLDivElement>(null);
  useEffect(() => {
    let isActive = true;
    let task: RenderTask | undefined;
    async function draw() {
      const page = await pdf.getPage(number);
      if (!isActive) return;
      const natural = page.getViewport({ scale: 1 });
      const scale = Math.min(width / natural.width, height / natural.height);
      const viewport = page.getViewport({ scale });
      const density = Math.min(Math.max(devicePixelRatio, 1.5), Math.sqrt(MAX_PIXELS / (width * height)));
      const sharp = page.getViewport({ scale: scale * density });
      const canvas = Object.assign(document.createElement("canvas"), { width: sharp.width, height: sharp.height });
      task = page.render({ canvas, viewport: sharp });
      await task.promise;
      const container = Object.assign(document.createElement("div"), { className: "pdf-text" });
      container.style.setProperty("--total-scale-factor", String(scale));
      await new TextLayer({ textContentSource: page.streamTextContent(), container, viewport }).render();
      page.cleanup();
      if (!isActive || !box.current) return;
      Object.assign(box.current.style, { width: `${viewport.width}px`, height: `${viewport.height}px` });
      box.current.replaceChildren(canvas, container);
    }
    draw().catch(
      (error: unknown) => isActive && box.current?.replaceChildren(strings.badPage(number, messageOf(error))),
    );
    return () => {
      isActive = false;
      task?.cancel();
    };
  }, [pdf, number, width, height]);
  return <div ref={box} className="pdf-page" data-page={number} style={{ width, height }} />;
}
