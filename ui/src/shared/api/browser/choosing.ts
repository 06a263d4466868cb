// How the user chooses files in a browser: by a drop, or in the browser's own picker.
import type { ChosenFiles, Drag, FileFilter } from "../platform";
import { uploadable, type Source } from "./upload";

export function pickFiles(filters: FileFilter[] = []): Promise<ChosenFiles> {
  const accept = filters.flatMap(({ extensions }) => extensions.map((ending) => `.${ending}`)).join();
  const input = Object.assign(document.createElement("input"), { type: "file", multiple: true, hidden: true, accept });
  // Safari sends no events to an input that is not in the page.
  document.body.append(input);
  return new Promise((resolve) => {
    input.onchange = input.oncancel = () => {
      input.remove();
      resolve(uploadable([...(input.files ?? [])]));
    };
    input.click();
  });
}

const filesIn = ({ dataTransfer }: DragEvent) => [...(dataTransfer?.items ?? [])].filter(({ kind }) => kind === "file");

function sourceOf(item: DataTransferItem): Source[] {
  const entry = item.webkitGetAsEntry();
  const source = entry?.isDirectory ? (entry as FileSystemDirectoryEntry) : item.getAsFile();
  return source ? [source] : [];
}

export function watchDrags(onDrag: (drag: Drag) => void) {
  /** The element under the pointer. Entering the next one comes before leaving this one. */
  let entered: EventTarget | null = null;
  /** Chromium offers a dragged figure of the page as a file. */
  let isFromPage = false;
  addEventListener("dragstart", () => (isFromPage = true));
  // A drag's end is not reported if its element has left the page. The pointer moves only once it has ended.
  for (const type of ["dragend", "pointermove"]) addEventListener(type, end);

  function end() {
    if (entered !== null) onDrag({ type: "leave" });
    entered = null;
    isFromPage = false;
  }

  function listen(type: "dragenter" | "dragover" | "dragleave" | "drop", handle: (event: DragEvent) => void) {
    const onFiles = (event: DragEvent) => {
      if (isFromPage || !event.dataTransfer?.types.includes("Files")) return;
      // Otherwise the browser would open the file, or an editor would insert its text.
      event.preventDefault();
      event.stopPropagation();
      handle(event);
    };
    addEventListener(type, onFiles, { capture: true });
  }

  listen("dragenter", (event) => {
    // A browser hides the names until the drop.
    const files = { ...uploadable([]), names: filesIn(event).map(() => "") };
    if (entered === null) onDrag({ type: "enter", files, x: event.clientX });
    entered = event.target;
  });
  listen("dragover", ({ clientX }) => onDrag({ type: "over", x: clientX }));
  listen("dragleave", ({ target, relatedTarget }) => {
    if (target === entered && relatedTarget === null) end();
  });
  listen("drop", (event) => {
    entered = null;
    onDrag({ type: "drop", files: uploadable(filesIn(event).flatMap(sourceOf)), x: event.clientX });
  });
}
