//! Gathers what the system prompt says for a whole turn: skills, memory and the project's instructions.

use assay_agent::PromptContext;
use assay_protocol::{Result, SkillScope};
use assay_tools::skills::{self, Skill};

use crate::{
    live::{LiveSession, SessionGuard},
    privacy,
};

pub async fn of(guard: &SessionGuard) -> Result<PromptContext> {
    let project = privacy::project(guard)?;
    let shared = &guard.shared;
    let servers = shared.mcp.servers().unwrap_or_default().into_iter();
    Ok(PromptContext {
        role: guard.agent.role,
        is_private: project.private,
        skills: skills::catalogue(&enabled_skills(guard).await?),
        mcp_servers: servers
            .filter(|server| !project.private && !server.disabled && server.problem.is_none())
            .map(|server| server.name)
            .collect(),
        places: crate::jobs::describe_places(guard),
        memories: shared.store.memories_for_prompt(&project.project_id, &guard.agent.agent_id)?,
        instructions: project.instructions,
    })
}

pub async fn enabled_skills(live: &LiveSession) -> Result<Vec<Skill>> {
    let all = all_skills(live).await?.into_iter();
    Ok(all.filter(|(_, record)| record.enabled && record.problem.is_none()).map(|(skill, _)| skill).collect())
}

/// Each skill that was found, with its record for the API.
pub async fn all_skills(live: &LiveSession) -> Result<Vec<(Skill, assay_protocol::Skill)>> {
    let row = live.row()?;
    let workspace = live.workspace()?;
    let choices = |scope| live.shared.store.skill_choices(&row, scope);
    let in_session = choices(SkillScope::Session)?;
    let in_project = choices(SkillScope::Project)?;
    let found =
        live.shared.blocking(move |shared| Ok(skills::discover(shared.store.layout().home(), &workspace))).await?;
    let describe = |skill: Skill| {
        let enabled_in_project = in_project.get(&skill.name).copied().unwrap_or(true);
        let record = assay_protocol::Skill {
            name: skill.name.clone(),
            description: skill.description.clone(),
            source: skill.source,
            enabled: in_session.get(&skill.name).copied().unwrap_or(enabled_in_project),
            enabled_in_project,
            problem: skill.problem.clone(),
        };
        (skill, record)
    };
    Ok(found.into_iter().map(describe).collect())
}
