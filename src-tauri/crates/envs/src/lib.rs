//! The interpreters that a session can choose, by name. None of them is run to find out about it.

mod added;
mod install;
mod installers;
mod job;
pub mod language;
mod libraries;
pub mod manifest;
mod mirrors;
mod package_cache;
mod pinned;
mod plan;
mod release;
mod request;
mod search;
mod starter;
mod sys;
mod target;
mod version;

use std::{
    collections::{BTreeMap, HashMap, HashSet},
    env,
    ffi::OsString,
    fs,
    path::{Path, PathBuf},
};

use assay_protocol::{Env, Error, Language, Result, default_env};
use parking_lot::Mutex;

use self::search::{Found, Search};
pub use self::{
    job::InstallContext,
    plan::{Consent, InstallPlan},
    request::check_packages,
};

/// The default interpreters, as the settings give them: a path, a program's name or an environment's folder.
#[derive(Debug, Default, Clone, PartialEq, Eq)]
pub struct Interpreters {
    pub python: Option<String>,
    pub rscript: Option<String>,
}

/// Its methods block: on the file system, and with a bare `PATH`, once, for up to four seconds on the login shell.
pub struct Environments {
    search: Search,
    /// A lock on each build of a starter in which this process has started a kernel.
    builds_in_use: Mutex<HashMap<PathBuf, fs::File>>,
}

impl Environments {
    /// Each folder in `envs_dir` is an environment of Assay's own.
    pub fn new(envs_dir: PathBuf) -> Self {
        Self { search: Search::new(envs_dir), builds_in_use: Mutex::default() }
    }

    /// Holds Assay's own environments and R libraries, which kernels must be able to read.
    pub fn folder(&self) -> &Path {
        &self.search.envs_dir
    }

    /// Whether no interpreter is set and none can be found.
    pub fn is_missing(&self, language: Language, settings: &Interpreters, workspace: &Path) -> bool {
        self.default(language, settings, Some(workspace)).is_err()
    }

    /// Name to version, from files alone.
    pub fn packages(&self, language: Language, interpreter: &Path) -> BTreeMap<String, String> {
        manifest::read(&libraries::of(language, interpreter, self.folder()))
    }

    /// Where packages are installed for this R. It is made now, since R passes over a library that is not there.
    pub fn r_library(&self, interpreter: &Path) -> PathBuf {
        let library = libraries::own_for_r(interpreter, self.folder());
        if let Err(error) = fs::create_dir_all(&library) {
            tracing::warn!(%error, library = %library.display(), "could not make the R library");
        }
        library
    }

    /// What a worker on this interpreter must be told of its environment. A starter's build is kept from now on.
    pub fn worker_variables(&self, language: Language, interpreter: &Path) -> Vec<(String, OsString)> {
        self.keep_build(language, interpreter);
        let library = (language == Language::R).then(|| self.r_library(interpreter));
        library.map(|path| job::variable("ASSAY_WORKER_R_LIBRARY", path)).into_iter().collect()
    }

    /// For each language, its default and then the others, best first.
    pub fn list(&self, settings: &Interpreters, workspace: Option<&Path>) -> Vec<Env> {
        let mut envs = Vec::new();
        for language in Language::ALL {
            let default = self.default(language, settings, workspace).ok();
            let default = default.map(|interpreter| Found { name: default_env(language).into(), interpreter });
            envs.extend(default.into_iter().chain(self.named(language, workspace)).map(|found| Env {
                name: found.name,
                language,
                version: version::of(language, &found.interpreter),
                interpreter: found.interpreter.to_string_lossy().into_owned(),
            }));
        }
        envs
    }

    /// `name` is from [`Self::list`], or an interpreter's absolute path.
    pub fn resolve(
        &self,
        name: &str,
        language: Language,
        settings: &Interpreters,
        workspace: &Path,
    ) -> Result<PathBuf> {
        if name == default_env(language) {
            return self.default(language, settings, Some(workspace));
        }
        let path = Path::new(name);
        let found = if path.is_absolute() {
            (language::of_interpreter(path) == Some(language) && sys::is_interpreter(path)).then(|| path.to_owned())
        } else {
            self.named(language, Some(workspace)).find(|found| found.name == name).map(|found| found.interpreter)
        };
        found.ok_or_else(|| {
            Error::not_found(format!("There is no {language} environment named \"{name}\". Pick another in Settings."))
        })
    }

    fn default(&self, language: Language, settings: &Interpreters, workspace: Option<&Path>) -> Result<PathBuf> {
        let setting = match language {
            Language::Python => &settings.python,
            Language::R => &settings.rscript,
        };
        if let Some(setting) =
            setting.as_deref().map(|text| text.trim().trim_matches('"')).filter(|text| !text.is_empty())
        {
            return Ok(self.chosen(language, setting));
        }
        let own = workspace.and_then(|workspace| search::interpreter_in(&workspace.join(".venv"), language));
        let is_usable = |interpreter: &PathBuf| !version::is_too_old(language, interpreter);
        own.or_else(|| self.search.best_first(language).find(is_usable)).ok_or_else(|| {
            let needed = language::requirement(language);
            Error::unavailable(format!(
                "Could not find {needed} on this computer. Install it, or give its path in Settings."
            ))
        })
    }

    /// A path that does not exist is returned all the same: starting it says what is wrong.
    fn chosen(&self, language: Language, setting: &str) -> PathBuf {
        let path = match (Path::new(setting).strip_prefix("~"), env::home_dir()) {
            (Ok(rest), Some(home)) => home.join(rest),
            _ => PathBuf::from(setting),
        };
        if path.components().count() == 1
            && let Some(program) = self.search.program(setting)
        {
            return program;
        }
        let path = std::path::absolute(&path).unwrap_or(path);
        search::interpreter_in(&path, language).unwrap_or(path)
    }

    /// Each interpreter once. The second of two with one name goes by its path.
    fn named(&self, language: Language, workspace: Option<&Path>) -> impl Iterator<Item = Found> {
        let mut names: HashSet<String> = Language::ALL.map(|language| default_env(language).into()).into();
        let mut seen = HashSet::new();
        self.search.all(language, workspace).filter(move |found| seen.insert(identity(&found.interpreter))).map(
            move |found| {
                if names.insert(found.name.clone()) { found } else { Found::by_path(found.interpreter) }
            },
        )
    }
}

/// Links to one interpreter are the same environment, unless they are in a virtual one.
fn identity(interpreter: &Path) -> PathBuf {
    let prefix = sys::prefix_of(interpreter);
    let path = if prefix.join("pyvenv.cfg").is_file() { prefix } else { interpreter };
    fs::canonicalize(path).unwrap_or_else(|_| path.into())
}

/// The highest version first, then by name.
pub(crate) fn subfolders(parent: &Path) -> Vec<PathBuf> {
    let entries = fs::read_dir(parent).into_iter().flatten().flatten();
    let mut folders: Vec<_> = entries.map(|entry| entry.path()).filter(|path| path.is_dir()).collect();
    folders.sort_by_cached_key(|path| (std::cmp::Reverse(version::numbers(&search::name_of(path))), path.clone()));
    folders
}
