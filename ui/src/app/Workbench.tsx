// The right pane: the notebook, and tabs that open above it or in its place.
import { Maximize2, Minimize2 } from "lucide-react";
import { useState, type ComponentType } from "react";
import { Boundary } from "../design/Boundary";
import { IconButton } from "../design/IconButton";
import { Notebook } from "../notebook/Notebook";
import { useOpenId } from "../sessions/store";
import { Variables } from "../variables/Variables";
import { strings } from "./strings";

type Tab = keyof typeof strings.tabs;

/** A panel is mounted only while it is open, and anew for each session. */
const PANELS: Record<Tab, ComponentType | null> = { notebook: null, variables: Variables };

export function Workbench() {
  const openId = useOpenId();
  const [tab, setTab] = useState<Tab>("notebook");
  const [whole, setWhole] = useState(false);
  const Panel = PANELS[tab];
  return (
    <div className="pane workbench" data-whole={Panel !== null && whole}>
      <header className="pane-header">
        <nav className="tabs">
          {(Object.keys(PANELS) as Tab[]).map((one) => (
            <button key={one} aria-current={one === tab} onClick={() => setTab(one)}>
              {strings.tabs[one]}
            </button>
          ))}
        </nav>
        <span className="spacer" />
        {Panel && (
          <IconButton
            icon={whole ? Minimize2 : Maximize2}
            label={whole ? strings.share : strings.fill}
            onClick={() => setWhole(!whole)}
          />
        )}
      </header>
      {Panel && (
        <section className="pane panel" aria-label={strings.tabs[tab]}>
          <Boundary key={`${tab} ${openId}`}>
            <Panel />
          </Boundary>
        </section>
      )}
      <Boundary>
        <Notebook />
      </Boundary>
    </div>
  );
}
