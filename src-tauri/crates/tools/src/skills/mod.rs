//! Skills in the Agent Skills format: a folder with a `SKILL.md`, and perhaps scripts and references.

mod catalogue;
mod folder;
mod header;

use std::{collections::BTreeMap, path::Path};

use assay_protocol::{Error, Result, SkillSource};
use assay_workspace::Workspace;

pub use catalogue::catalogue;
use folder::Folder;

/// The nearest last, because it wins a name.
const IN_WORKSPACE: [&str; 3] = [".claude/skills", ".agents/skills", "skills"];

#[derive(Debug, Clone)]
pub struct Skill {
    pub name: String,
    pub description: String,
    pub source: SkillSource,
    /// Why it cannot be read.
    pub problem: Option<String>,
    folder: Folder,
}

/// By name. The workspace's skill hides the user's of the same name, and that a bundled one. It blocks.
pub fn discover(home: &Path, workspace: &Workspace) -> Vec<Skill> {
    let bundled = Folder::bundled().map(|folder| (folder, SkillSource::Bundled));
    let users = Folder::of_user(&home.join("skills")).map(|folder| (folder, SkillSource::User));
    let near = IN_WORKSPACE.into_iter().flat_map(|place| Folder::in_workspace(workspace, place));
    let all = bundled.chain(users).chain(near.map(|folder| (folder, SkillSource::Workspace)));
    let named = all.map(|(folder, source)| Skill::read(folder, source)).map(|skill| (skill.name.clone(), skill));
    named.collect::<BTreeMap<_, _>>().into_values().collect()
}

impl Skill {
    fn read(folder: Folder, source: SkillSource) -> Self {
        let header = folder.instructions().map_err(|error| error.message).and_then(|text| header::parse(&text));
        let (name, description, problem) = match header {
            Ok(header) => (header.name, header.description, None),
            Err(problem) => (None, String::new(), Some(problem)),
        };
        Self { name: name.unwrap_or_else(|| header::one_line(&folder.name)), description, source, problem, folder }
    }

    /// `SKILL.md` as it is now, without its header. It blocks, as do the next two.
    pub(crate) fn body(&self) -> Result<String> {
        Ok(header::parse(&self.folder.instructions()?).map_err(Error::invalid)?.body)
    }

    pub(crate) fn other_files(&self) -> Vec<String> {
        self.folder.other_files()
    }

    pub(crate) fn file(&self, path: &str) -> Result<String> {
        self.folder.file(path)
    }
}
