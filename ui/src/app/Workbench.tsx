// The right pane: the notebook, and tabs that open above it or in its place.
import { Maximize2, Minimize2 } from "lucide-react";
import { useState, type ComponentType } from "react";
import { useOpened } from "@/entities/file/opened";
import { useChildren } from "@/entities/session/children";
import { useOpenId } from "@/entities/session/store";
import { Agents } from "@/features/conversation/children/Agents";
import { isLive, useJobs } from "@/features/jobs/store";
import { Notebook } from "@/features/notebook/Notebook";
import { SIDEWAYS, walkByArrows } from "@/shared/design/arrows";
import { Boundary } from "@/shared/design/Boundary";
import { IconButton } from "@/shared/design/IconButton";
import { showTab, useTab, type Tab } from "@/shared/navigation/tabs";
import { drawnOnDemand } from "@/shared/state/drawnOnDemand";
import { strings } from "./strings";

/** A panel is mounted only while it is open, and anew for each session. */
const PANELS: Record<Tab, ComponentType | null> = {
  notebook: null,
  variables: drawnOnDemand(async () => (await import("@/features/kernels/variables/Variables")).Variables),
  timeline: drawnOnDemand(async () => (await import("@/features/timeline/Timeline")).Timeline),
  agents: Agents,
  jobs: drawnOnDemand(async () => (await import("@/features/jobs/Jobs")).Jobs),
  file: drawnOnDemand(async () => (await import("@/features/files/FilePanel")).FilePanel),
};

export function Workbench() {
  const openId = useOpenId();
  const tab = useTab();
  const delegated = useChildren(({ all }) => all.length > 0);
  const working = useChildren(({ all }) => all.filter((child) => child.turn.status === "running").length);
  const hasJobs = useJobs(({ all }) => all.length > 0);
  const liveJobs = useJobs(({ all }) => all.filter(isLive).length);
  const hasFile = useOpened(({ file }) => file !== null);
  const idle: Partial<Record<Tab, boolean>> = { agents: !delegated, jobs: !hasJobs, file: !hasFile };
  const tabs = (Object.keys(PANELS) as Tab[]).filter((one) => !idle[one] || one === tab);
  const [filling, setFilling] = useState<Partial<Record<Tab, boolean>>>({ jobs: true, file: true });
  const whole = filling[tab] ?? false;
  const Panel = PANELS[tab];
  return (
    <div className="pane workbench" data-whole={Panel !== null && whole}>
      <header className="pane-header">
        <nav className="tabs" onKeyDown={walkByArrows("button", SIDEWAYS)}>
          {tabs.map((one) => (
            <button key={one} aria-current={one === tab} onClick={() => showTab(one)}>
              {strings.tabs[one]}
              {one === "agents" && working > 0 && <span className="tag">{working}</span>}
              {one === "jobs" && liveJobs > 0 && <span className="tag">{liveJobs}</span>}
            </button>
          ))}
        </nav>
        <span className="spacer" />
        {Panel && (
          <IconButton
            icon={whole ? Minimize2 : Maximize2}
            label={whole ? strings.share : strings.fill}
            onClick={() => setFilling({ ...filling, [tab]: !whole })}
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
      <Boundary about={openId}>
        <Notebook />
      </Boundary>
    </div>
  );
}
