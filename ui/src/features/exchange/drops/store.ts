// Tracks files that are dragged over the window, and copies or opens those that are dropped or picked.
import { create } from "zustand";
import { addFiles } from "@/entities/file/arrivals";
import { pickFiles, shell, watchDrags } from "@/shared/api/backend";
import type { ChosenFiles, Drag } from "@/shared/api/platform";
import { attempt } from "@/shared/state/notices";
import { openAsSessions, openInPlace } from "../opening";
import { intentOf, type Load } from "./intent";
import { strings } from "./strings";

export const useDrag = create<{ load: Load | null; onSidebar: boolean }>(() => ({ load: null, onSidebar: false }));

const isOnSidebar = (x: number) => x < (document.querySelector(".sidebar")?.getBoundingClientRect().right ?? 0);

async function examine(files: ChosenFiles): Promise<Load> {
  return { paths: files.names, isFolder: await files.isFolder(), isUpload: !shell };
}

async function take(files: ChosenFiles, onSidebar: boolean) {
  const [first] = files.names;
  if (first === undefined) return;
  const intent = intentOf(await examine(files), onSidebar);
  if (intent === "copy") await addFiles(files);
  else if (intent === "in_place") await openInPlace(first);
  else await openAsSessions(files);
}

async function hover(files: ChosenFiles) {
  const paths = files.names;
  if (paths.length === 0) return;
  useDrag.setState({ load: { paths, isFolder: false } });
  const load = await examine(files);
  if (useDrag.getState().load?.paths === paths) useDrag.setState({ load });
}

function follow(drag: Drag) {
  if (drag.type === "leave" || drag.type === "drop") useDrag.setState({ load: null });
  else useDrag.setState({ onSidebar: isOnSidebar(drag.x) });
  if (drag.type === "enter") attempt(hover(drag.files));
  if (drag.type === "drop") attempt(take(drag.files, isOnSidebar(drag.x)));
}

export const acceptDrops = () => watchDrags(follow);
/** A folder given on the command line becomes a workspace, as when it is dropped on the sidebar. */
export const acceptOpenedFiles = () => shell?.watchOpenedFiles((files) => attempt(take(files, true)));
export const browseForFiles = async () => take(await pickFiles(strings.dialog), false);
