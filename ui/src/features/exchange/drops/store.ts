// Tracks files that are dragged over the window, and copies or opens those that are dropped or picked.
import { create } from "zustand";
import { addFiles } from "@/entities/file/arrivals";
import { isFolder, pickFiles, watchDrags, watchOpenedFiles, type Drag } from "@/shared/api/backend";
import { attempt } from "@/shared/state/notices";
import { openAsSessions, openInPlace } from "../opening";
import { intentOf, type Load } from "./intent";
import { strings } from "./strings";

export const useDrag = create<{ load: Load | null; onSidebar: boolean }>(() => ({ load: null, onSidebar: false }));

const isOnSidebar = (x: number) => x < (document.querySelector(".sidebar")?.getBoundingClientRect().right ?? 0);

async function examine(paths: string[]): Promise<Load> {
  const [first] = paths;
  return { paths, isFolder: first !== undefined && paths.length === 1 && (await isFolder(first)) };
}

async function take(paths: string[], onSidebar: boolean) {
  const [first] = paths;
  if (first === undefined) return;
  const intent = intentOf(await examine(paths), onSidebar);
  if (intent === "copy") await addFiles(paths);
  else if (intent === "in_place") await openInPlace(first);
  else await openAsSessions(paths);
}

async function hover(paths: string[]) {
  if (paths.length === 0) return;
  useDrag.setState({ load: { paths, isFolder: false } });
  const load = await examine(paths);
  if (useDrag.getState().load?.paths === paths) useDrag.setState({ load });
}

function follow(drag: Drag) {
  if (drag.type === "leave" || drag.type === "drop") useDrag.setState({ load: null });
  else useDrag.setState({ onSidebar: isOnSidebar(drag.x) });
  if (drag.type === "enter") attempt(hover(drag.paths));
  if (drag.type === "drop") attempt(take(drag.paths, isOnSidebar(drag.x)));
}

export const acceptDrops = () => watchDrags(follow);
/** A folder given on the command line becomes a workspace, as when it is dropped on the sidebar. */
export const acceptOpenedFiles = () => watchOpenedFiles((paths) => attempt(take(paths, true)));
export const browseForFiles = async () => take(await pickFiles(strings.dialog), false);
