//! What the prompt says of skills before one is loaded.

use assay_protocol::SkillSource;

use super::Skill;
use crate::fitting::shortened;

const CATALOGUE_BYTES: usize = 3500;
/// The lengths to which descriptions are cut, tried in order until all skills fit.
const DESCRIPTION_LENGTHS: [usize; 6] = [usize::MAX, 400, 250, 160, 110, 70];

/// A line for each skill that can be read, the workspace's and the user's first, in at most 3,500 bytes.
pub fn catalogue(skills: &[Skill]) -> String {
    let mut skills: Vec<&Skill> = skills.iter().filter(|skill| skill.problem.is_none()).collect();
    skills.sort_by_key(|skill| (skill.source == SkillSource::Bundled, &skill.name));
    let size = |lines: &[String]| lines.iter().map(|line| line.len() + 1).sum::<usize>();
    let mut lines = Vec::new();
    for width in DESCRIPTION_LENGTHS {
        lines =
            skills.iter().map(|skill| format!("- {}: {}", skill.name, shortened(&skill.description, width))).collect();
        if size(&lines) <= CATALOGUE_BYTES {
            return lines.join("\n");
        }
    }
    for (at, skill) in skills.iter().enumerate().rev() {
        lines[at] = format!("- {}", skill.name);
        if size(&lines) <= CATALOGUE_BYTES {
            return lines.join("\n");
        }
    }
    let more = |shown: usize| format!("[and {} more: load_skill with part of a name lists them]", skills.len() - shown);
    while size(&lines) + more(lines.len()).len() > CATALOGUE_BYTES {
        lines.pop();
    }
    lines.push(more(lines.len()));
    lines.join("\n")
}
