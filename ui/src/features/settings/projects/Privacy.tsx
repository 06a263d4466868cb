// Whether a project is private, and which models may then have its data.
import { Lock, LockOpen, Plus } from "lucide-react";
import { useState } from "react";
import { saveProject } from "@/entities/session/projects";
import { showSettings } from "@/entities/settings/store";
import type { Project, SaveProject, Settings } from "@/shared/api/bindings";
import { Callout } from "@/shared/design/Callout";
import { Confirm } from "@/shared/design/Confirm";
import { Switch } from "@/shared/forms/Switch";
import { useAction } from "@/shared/forms/useAction";
import { approvals } from "./approvals";
import "./projects.css";
import { strings } from "./strings";

const words = strings.privacy;

export function Privacy({ settings, project }: { settings: Settings; project: Project }) {
  const [opening, setOpening] = useState(false);
  const { busy, start, outcome } = useAction();
  const change = (part: SaveProject) => start(saveProject({ project_id: project.project_id, ...part }));
  const { models, lapsed } = approvals(settings, project.approved_models);
  // Saving approves each listed model at its current address, so leave out any that changed since its approval.
  const approved = models.filter((model) => model.approval).map((model) => model.name);
  const approve = (name: string, on: boolean) =>
    change({ approved_models: on ? [...approved, name] : approved.filter((other) => other !== name) });

  return (
    <>
      <h3 className="truncate">{words.title(project.name)}</h3>
      <div className="setting-row privacy" data-on={project.private}>
        {project.private ? <Lock /> : <LockOpen />}
        <div className="spacer">
          <strong>{words.switch}</strong>
          <small>{words.lead}</small>
          <ul className="hint">
            {words.effects.map((effect) => (
              <li key={effect}>{effect}</li>
            ))}
          </ul>
          <small>{words.limit}</small>
        </div>
        <Switch
          label={words.switch}
          on={project.private}
          disabled={busy}
          onChange={(on) => (on ? change({ private: true }) : setOpening(true))}
        />
      </div>
      {outcome}
      {project.private && (
        <>
          <h3>{words.models}</h3>
          <p className="hint">{words.modelsLead}</p>
          {models.map(({ name, url, approval }) => (
            <div key={name} className="setting-row approval">
              <span className="spacer">
                <strong>{name}</strong>
                <small>{words.sendsTo(url)}</small>
              </span>
              {approval && (
                <span className={approval.is_local ? "tag" : "tag interrupted"}>
                  {approval.is_local ? words.local : words.remote}
                </span>
              )}
              <Switch
                label={words.approve(name)}
                on={approval !== undefined}
                disabled={busy}
                onChange={(wanted) => approve(name, wanted)}
              />
            </div>
          ))}
          {lapsed.map(({ name, model, url }) => (
            <div key={name} className="setting-row approval lapsed">
              <span className="spacer">
                <strong>{model}</strong>
                <small>{words.lapsed(url)}</small>
              </span>
              <button className="button small" disabled={busy} onClick={() => change({ approved_models: approved })}>
                {words.withdraw}
              </button>
            </div>
          ))}
          {project.approved_models.length === 0 && <Callout tone="warning">{words.noneApproved}</Callout>}
          {models.length === 0 && (
            <button className="button" onClick={() => showSettings("models", project.project_id)}>
              <Plus />
              {words.addModel}
            </button>
          )}
        </>
      )}
      {opening && (
        <Confirm
          title={words.openTitle}
          action={words.openAction}
          onConfirm={() => change({ private: false })}
          onClose={() => setOpening(false)}
        >
          {words.open(project.name)}
        </Confirm>
      )}
    </>
  );
}
