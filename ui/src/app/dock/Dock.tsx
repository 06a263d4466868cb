// The tabs and their splits. Dockview lays them out and handles dragging; `useDocuments` says which there are.
import { DockviewReact, type DockviewApi, type DockviewTheme } from "dockview-react";
import "dockview-react/dist/styles/dockview.css";
import { useLayoutEffect, useState, type KeyboardEvent } from "react";
import { selectTab } from "./actions";
import { connectDock, PANE_COMPONENT } from "./connection";
import "./dock.css";
import { GroupActions, GroupPrefix } from "./GroupActions";
import { TabHeader } from "./TabHeader";
import { TabPane } from "./TabPane";

const COMPONENTS = { [PANE_COMPONENT]: TabPane };

const THEME: DockviewTheme = {
  name: "assay",
  className: "dock-theme",
  dndOverlayMounting: "absolute",
  dndPanelOverlay: "content",
  dndTabIndicator: "line",
};

/** Dockview owns the element that has the focus, so its keys are heard here. */
function onKeyDown({ key, target }: KeyboardEvent) {
  const id = target instanceof HTMLElement ? target.dataset.tabPanelId : undefined;
  if (id !== undefined && (key === "Enter" || key === " ")) selectTab(id);
}

export function Dock() {
  const [api, setApi] = useState<DockviewApi>();
  useLayoutEffect(() => {
    const disconnect = api && connectDock(api);
    return () => disconnect?.();
  }, [api]);
  return (
    <div className="dock" onKeyDown={onKeyDown}>
      <DockviewReact
        theme={THEME}
        components={COMPONENTS}
        defaultTabComponent={TabHeader}
        prefixHeaderActionsComponent={GroupPrefix}
        rightHeaderActionsComponent={GroupActions}
        // A hidden pane stays in the page, so it keeps its scroll position, and its frames do not reload.
        defaultRenderer="always"
        // The desktop app takes HTML drags for file drops.
        dndStrategy="pointer"
        disableFloatingGroups
        // It speaks only English, and the focus already tells a screen reader where the user is.
        announcements={false}
        onReady={(event) => setApi(event.api)}
      />
    </div>
  );
}
