//! A skill's files, in the program or on disk.

use std::{fs, path::Path};

use assay_protocol::{Error, ErrorKind, Result, limits};
use assay_workspace::Workspace;

const BUNDLED: &[(&str, &[u8])] = include!(concat!(env!("OUT_DIR"), "/bundled.rs"));
const SPELLINGS: [&str; 3] = ["SKILL.md", "skill.md", "Skill.md"];
/// The limit for each folder in which skills are kept.
const MOST_SKILLS: usize = 500;
const INSTRUCTION_BYTES: usize = 256 << 10;
const NAMED_FILES: usize = 60;

#[derive(Debug, Clone)]
pub(super) struct Folder {
    pub name: String,
    /// The folder that its reads cannot leave. `None` if the skill is bundled.
    disk: Option<Workspace>,
    /// Its path in that folder or in the bundle, with a `/` at the end. Empty if it is that folder itself.
    prefix: String,
    main_file: &'static str,
}

impl Folder {
    pub fn bundled() -> impl Iterator<Item = Self> {
        let names = BUNDLED.iter().filter_map(|(path, _)| path.strip_suffix("/SKILL.md"));
        names.filter(|name| !name.contains('/')).map(|name| Self {
            name: name.into(),
            disk: None,
            prefix: format!("{name}/"),
            main_file: SPELLINGS[0],
        })
    }

    /// The user's own skills. Each is confined to itself, so that it can be a link to where the user keeps it.
    pub fn of_user(place: &Path) -> impl Iterator<Item = Self> + use<> {
        let mut paths: Vec<_> = fs::read_dir(place).into_iter().flatten().flatten().map(|entry| entry.path()).collect();
        paths.sort();
        let found = paths.into_iter().filter_map(|path| {
            let name = path.file_name()?.to_string_lossy().into_owned();
            Self::on_disk(name, Workspace::new(path), String::new())
        });
        found.take(MOST_SKILLS)
    }

    pub fn in_workspace(workspace: &Workspace, place: &str) -> impl Iterator<Item = Self> {
        let folders = workspace.list(place).unwrap_or_default().into_iter().filter(|entry| entry.is_dir);
        folders.take(MOST_SKILLS).filter_map(|entry| {
            Self::on_disk(entry.path.rsplit('/').next()?.into(), workspace.clone(), format!("{}/", entry.path))
        })
    }

    /// A folder without a `SKILL.md` is not a broken skill, but something else.
    fn on_disk(name: String, disk: Workspace, prefix: String) -> Option<Self> {
        if name.starts_with('.') {
            return None;
        }
        let is_there = |file: &&str| disk.root().join(&prefix).join(file).symlink_metadata().is_ok();
        let main_file = SPELLINGS.into_iter().find(is_there)?;
        Some(Self { name, disk: Some(disk), prefix, main_file })
    }

    pub fn instructions(&self) -> Result<String> {
        self.read(self.main_file, INSTRUCTION_BYTES)
    }

    pub fn file(&self, path: &str) -> Result<String> {
        let path = path.replace('\\', "/");
        if path.starts_with('/') || path.contains(':') || path.split('/').any(|part| part == "..") {
            return Err(Error::denied(format!("\"{path:.200}\" is outside the skill. Name a file in its folder.")));
        }
        self.read(path.trim_start_matches("./"), limits::MIB).map_err(|error| match error.kind {
            ErrorKind::NotFound => Error::not_found(format!(
                "The skill has no file \"{path:.200}\". Its files are: {}.",
                [vec![self.main_file.to_owned()], self.other_files()].concat().join(", ")
            )),
            _ => error,
        })
    }

    pub fn other_files(&self) -> Vec<String> {
        let paths: Vec<String> = match &self.disk {
            None => BUNDLED.iter().filter_map(|(path, _)| path.strip_prefix(&self.prefix)).map(Into::into).collect(),
            Some(disk) => disk.files_below(&self.prefix, NAMED_FILES + 1).unwrap_or_default(),
        };
        paths.into_iter().filter(|path| path != self.main_file).take(NAMED_FILES).collect()
    }

    fn read(&self, file: &str, most_bytes: usize) -> Result<String> {
        let path = format!("{}{file}", self.prefix);
        let Some(disk) = &self.disk else {
            let (_, bytes) = BUNDLED.iter().find(|(name, _)| *name == path).ok_or_else(|| Error::not_found(file))?;
            return String::from_utf8(bytes.to_vec()).map_err(|_| Error::invalid(format!("\"{file}\" is not text.")));
        };
        // Room for more than the limit, so that a line that had to be cut is sure to be over it.
        let excerpt = disk.read_text(&path, 1, usize::MAX, 2 * most_bytes)?;
        if excerpt.next_line.is_some() || excerpt.text.len() > most_bytes {
            return Err(Error::limit(format!("\"{file}\" is over {} KiB. Split it into files.", most_bytes >> 10)));
        }
        Ok(excerpt.text)
    }
}
