// The settings screen: the app's pages, and those of one project.
import type { ComponentType } from "react";
import { useProjects } from "@/entities/session/projects";
import { useOpenSession } from "@/entities/session/store";
import { PAGES, PROJECT_PAGES, showSettings, useSettingsState, type SettingsPage } from "@/entities/settings/store";
import { ComputeTargets } from "@/features/jobs/ComputeTargets";
import { SandboxSettings } from "@/features/kernels/sandbox/SandboxSettings";
import type { Project, Settings } from "@/shared/api/bindings";
import { arrowKeyNavigation } from "@/shared/design/arrows";
import { Callout } from "@/shared/design/Callout";
import { Dialog } from "@/shared/design/Dialog";
import { ErrorBoundary } from "@/shared/design/ErrorBoundary";
import { tabStopIfScrolling } from "@/shared/design/overflow";
import { Environments } from "./Environments";
import { General } from "./General";
import { McpServers } from "./mcp/McpServers";
import { Models } from "./Models";
import { Memories } from "./projects/Memories";
import { Privacy } from "./projects/Privacy";
import { ProjectPage } from "./projects/ProjectPage";
import { Services } from "./Services";
import "./settings.css";
import { Skills } from "./skills/Skills";
import { Storage } from "./Storage";
import { strings } from "./strings";

const VIEWS: Record<SettingsPage, ComponentType<{ settings: Settings; project: Project }>> = {
  models: Models,
  environments: Environments,
  skills: Skills,
  mcp: McpServers,
  services: Services,
  compute: ComputeTargets,
  sandbox: SandboxSettings,
  storage: Storage,
  general: General,
  project: ProjectPage,
  memory: Memories,
  privacy: Privacy,
};

/** The pages whose settings an environment variable can override. */
const OVERRIDDEN: SettingsPage[] = ["models", "environments", "sandbox", "general"];

export function SettingsDialog() {
  const { settings, page, projectId } = useSettingsState();
  const projects = useProjects((state) => state.projects);
  const openProjectId = useOpenSession()?.project_id;
  const project = projects.find((candidate) => candidate.project_id === (projectId ?? openProjectId)) ?? projects[0];
  if (!settings || !project || page === null) return null;
  const View = VIEWS[page];
  const ofProject = PROJECT_PAGES.some((projectPage) => projectPage === page);
  const link = (settingsPage: SettingsPage) => (
    <button
      key={settingsPage}
      className="button quiet"
      value={settingsPage}
      aria-current={settingsPage === page}
      onClick={() => showSettings(settingsPage, projectId)}
    >
      {strings.pages[settingsPage]}
    </button>
  );
  return (
    <Dialog title={strings.title} className="settings" onClose={() => showSettings(null)}>
      <nav onKeyDown={arrowKeyNavigation("button")}>
        {PAGES.map(link)}
        <h3 className="eyebrow">{strings.project}</h3>
        {projects.length > 1 && (
          <select
            className="input"
            name="project"
            aria-label={strings.project}
            value={project.project_id}
            onChange={(event) => showSettings(ofProject ? page : "project", event.target.value)}
          >
            {projects.map(({ project_id, name }) => (
              <option key={project_id} value={project_id}>
                {name}
              </option>
            ))}
          </select>
        )}
        {PROJECT_PAGES.map(link)}
      </nav>
      <div
        key={ofProject ? `${page} ${project.project_id}` : page}
        ref={tabStopIfScrolling()}
        className="settings-page"
      >
        {settings.problem && <Callout tone="error">{settings.problem}</Callout>}
        <ErrorBoundary>
          <View settings={settings} project={project} />
        </ErrorBoundary>
        {settings.overrides.length > 0 && OVERRIDDEN.includes(page) && (
          <Callout tone="info">{strings.overrides(settings.overrides)}</Callout>
        )}
      </div>
    </Dialog>
  );
}
