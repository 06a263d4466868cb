// The part of the window that holds the tabs. The docking library is loaded apart from the first screen.
import { lazyModule } from "@/shared/state/lazyModule";
import { useShownLayout } from "./dock/layouts";

export const useDockModule = lazyModule(() => import("./dock/Dock"));

export function Workbench() {
  const loaded = useDockModule();
  const generation = useShownLayout((layout) => layout.generation);
  return <div className="pane workbench">{loaded && <loaded.Dock key={generation} />}</div>;
}
