// Covers the window while files are dragged over it.
import { FileUp } from "lucide-react";
import { useArrivals } from "./store";
import { strings } from "./strings";

export function DropZone() {
  if (!useArrivals((arrivals) => arrivals.hovering)) return null;
  return (
    <div className="drop-zone">
      <FileUp />
      <h2>{strings.dropTitle}</h2>
      <p>{strings.dropText}</p>
    </div>
  );
}
