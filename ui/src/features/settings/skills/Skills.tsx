// The skills on offer, switched on or off for the open session and for its project.
import { useCallback } from "react";
import { useProject, useProjectChanges } from "@/entities/session/projects";
import { ensureSession, useOpenSession } from "@/entities/session/store";
import { titleOf } from "@/entities/session/title";
import { call } from "@/shared/api/backend";
import type { Session, Settings, SkillScope } from "@/shared/api/bindings";
import { everyItem } from "@/shared/api/pages";
import { Switch } from "@/shared/forms/Switch";
import { useAction } from "@/shared/forms/useAction";
import { useFetched } from "@/shared/forms/useFetched";
import "./skills.css";
import { strings } from "./strings";

export function Skills({ settings }: { settings: Settings }) {
  const session = useOpenSession();
  const { start, outcome } = useAction();
  return (
    <>
      <p className="hint">{strings.lead}</p>
      {session ? (
        <SkillList key={session.session_id} session={session} />
      ) : (
        <>
          <p className="hint">{strings.noSession}</p>
          <button className="button" onClick={() => start(ensureSession().then(() => undefined))}>
            {strings.start}
          </button>
          {outcome}
        </>
      )}
      <p className="hint own-skills">{strings.own(settings.data_folder)}</p>
    </>
  );
}

function SkillList({ session }: { session: Session }) {
  const { session_id, project_id } = session;
  const project = useProject(project_id);
  const read = useCallback(() => everyItem((page) => call("list_skills", { session_id, ...page })), [session_id]);
  const { value: skills, failure } = useFetched(read, useProjectChanges());
  const { start, outcome } = useAction();
  const choose = (name: string, scope: SkillScope) => (enabled: boolean) =>
    start(call("set_skill", { session_id, name, enabled, scope }));
  return (
    <div className="skills">
      <header>
        <p className="hint">{strings.scope(titleOf(session), project?.name ?? project_id)}</p>
        <span className="eyebrow">{strings.session}</span>
        <span className="eyebrow">{strings.project}</span>
        {failure}
        {outcome}
      </header>
      {skills?.map(({ name, source, description, problem, enabled, enabled_in_project }, index) => (
        <div key={`${index} ${name}`} className="setting-row skill">
          <span>
            <strong>{name}</strong>{" "}
            <span className={source === "bundled" ? "tag skipped" : "tag"}>{strings.sources[source]}</span>
            <small>{description}</small>
            {problem && <small className="problem">{problem}</small>}
          </span>
          {!problem && (
            <>
              <Switch label={strings.inSession(name)} on={enabled} onChange={choose(name, "session")} />
              <Switch label={strings.inProject(name)} on={enabled_in_project} onChange={choose(name, "project")} />
            </>
          )}
        </div>
      ))}
    </div>
  );
}
