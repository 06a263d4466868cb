//! Skills in the Agent Skills format: a folder with a `SKILL.md`, and perhaps scripts and references.

mod catalogue;
mod folder;
mod header;

use std::{collections::BTreeMap, path::Path};

use assay_protocol::{Error, Result, SkillSource};
use assay_workspace::Workspace;

pub use catalogue::catalogue;
use folder::Folder;

/// The folders of a workspace that hold skills. If two skills have one name, the later folder wins.
const IN_WORKSPACE: [&str; 3] = [".claude/skills", ".agents/skills", "skills"];

#[derive(Debug, Clone)]
pub struct Skill {
    pub name: String,
    pub description: String,
    pub source: SkillSource,
    /// Why it cannot be read, if it cannot.
    pub problem: Option<String>,
    folder: Folder,
}

/// All skills, sorted by name. Of those with one name, the workspace's wins over the user's, and the user's over a
/// bundled one. It reads the disk.
pub fn discover(home: &Path, workspace: &Workspace) -> Vec<Skill> {
    let bundled = Folder::bundled().map(|folder| (folder, SkillSource::Bundled));
    let users = Folder::of_user(&home.join("skills")).map(|folder| (folder, SkillSource::User));
    let in_workspace = IN_WORKSPACE.into_iter().flat_map(|place| Folder::in_workspace(workspace, place));
    let all = bundled.chain(users).chain(in_workspace.map(|folder| (folder, SkillSource::Workspace)));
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

    /// `SKILL.md` as it is now, without its header. It reads the disk, as do the next two methods.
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
