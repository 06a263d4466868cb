// The right pane: the notebook, and tabs that open above it or in its place.
import { Maximize2, Minimize2 } from "lucide-react";
import { useState, type ComponentType } from "react";
import { useOpenFile } from "@/entities/file/openFile";
import { useChildren } from "@/entities/session/children";
import { useOpenId } from "@/entities/session/store";
import { isLive, useJobs } from "@/features/jobs/store";
import { Notebook } from "@/features/notebook/Notebook";
import { HORIZONTAL_KEYS, arrowKeyNavigation } from "@/shared/design/arrows";
import { ErrorBoundary } from "@/shared/design/ErrorBoundary";
import { IconButton } from "@/shared/design/IconButton";
import { showTab, useTab, type Tab } from "@/shared/navigation/tabs";
import { lazyComponent } from "@/shared/state/lazyComponent";
import { strings } from "./strings";

/** A panel is mounted only while it is open, and anew for each session. */
const PANELS: Record<Tab, ComponentType | null> = {
  notebook: null,
  variables: lazyComponent(async () => (await import("@/features/kernels/variables/Variables")).Variables),
  timeline: lazyComponent(async () => (await import("@/features/timeline/Timeline")).Timeline),
  agents: lazyComponent(async () => (await import("@/features/conversation/children/Agents")).Agents),
  jobs: lazyComponent(async () => (await import("@/features/jobs/Jobs")).Jobs),
  file: lazyComponent(async () => (await import("@/features/files/FilePanel")).FilePanel),
};

export function Workbench() {
  const openId = useOpenId();
  const tab = useTab();
  const hasChildren = useChildren(({ all }) => all.length > 0);
  const working = useChildren(({ all }) => all.filter((child) => child.turn.status === "running").length);
  const hasJobs = useJobs(({ all }) => all.length > 0);
  const liveJobs = useJobs(({ all }) => all.filter(isLive).length);
  const hasFile = useOpenFile(({ file }) => file !== null);
  const isEmpty: Partial<Record<Tab, boolean>> = { agents: !hasChildren, jobs: !hasJobs, file: !hasFile };
  const tabs = (Object.keys(PANELS) as Tab[]).filter((name) => !isEmpty[name] || name === tab);
  const [maximised, setMaximised] = useState<Partial<Record<Tab, boolean>>>({ jobs: true, file: true });
  const isMaximised = maximised[tab] ?? false;
  const Panel = PANELS[tab];
  return (
    <div className="pane workbench" data-whole={Panel !== null && isMaximised}>
      <header className="pane-header">
        <nav className="tabs" onKeyDown={arrowKeyNavigation("button", HORIZONTAL_KEYS)}>
          {tabs.map((name) => (
            <button key={name} aria-current={name === tab} onClick={() => showTab(name)}>
              {strings.tabs[name]}
              {name === "agents" && working > 0 && <span className="tag">{working}</span>}
              {name === "jobs" && liveJobs > 0 && <span className="tag">{liveJobs}</span>}
            </button>
          ))}
        </nav>
        <span className="spacer" />
        {Panel && (
          <IconButton
            icon={isMaximised ? Minimize2 : Maximize2}
            label={isMaximised ? strings.share : strings.fill}
            onClick={() => setMaximised({ ...maximised, [tab]: !isMaximised })}
          />
        )}
      </header>
      {Panel && (
        <section className="pane panel" aria-label={strings.tabs[tab]}>
          <ErrorBoundary key={`${tab} ${openId}`}>
            <Panel />
          </ErrorBoundary>
        </section>
      )}
      <ErrorBoundary resetKey={openId}>
        <Notebook />
      </ErrorBoundary>
    </div>
  );
}
