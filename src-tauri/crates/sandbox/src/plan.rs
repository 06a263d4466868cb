//! Resolves a confinement's overlapping lists into one rule for each real path.

use std::{
    collections::{BTreeMap, BTreeSet},
    env,
    path::{Path, PathBuf},
};

use serde::{Deserialize, Serialize};

use crate::{Confinement, Reading, environment, keys, links, user_folders};

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub enum Access {
    Hidden,
    /// One of the user's folders, which can be read only once the file gate has allowed it.
    Closed,
    Read,
    /// Writable, but each change goes to the file gate first.
    Guarded,
    Write,
}

impl Access {
    pub fn is_readable(self) -> bool {
        !matches!(self, Self::Hidden | Self::Closed)
    }

    pub fn is_writable(self) -> bool {
        matches!(self, Self::Guarded | Self::Write)
    }
}

/// What the confined program needs, whatever its confinement says.
pub struct ProgramNeeds<'a> {
    pub program: &'a Path,
    pub launcher: &'a Path,
    pub folder: &'a Path,
    /// Readable, and never writable.
    pub own_code: Option<&'a Path>,
    /// The paths in the variables that Assay itself sets for the program.
    pub libraries: &'a [PathBuf],
}

/// The access to every path. A path that has no rule, and no rule on a folder above it, is readable.
#[derive(Debug, Default, Clone)]
pub struct AccessPlan {
    /// A folder comes before what is in it, and each rule differs from the one above it. A hidden path need not exist.
    pub rules: BTreeMap<PathBuf, Access>,
    /// The links that lead to visible paths. A sandbox that hides a link's folder must recreate the link.
    pub links: BTreeSet<PathBuf>,
    /// The folders in which each use of a file is recorded.
    pub recorded: Vec<PathBuf>,
    /// The user's home folders. Libraries' settings in them can be read without asking.
    pub homes: Vec<PathBuf>,
}

impl AccessPlan {
    /// `masked_folders` are system folders that the sandbox replaces. The program's own parts of them stay visible.
    pub fn new(
        confinement: &Confinement,
        needs: &ProgramNeeds<'_>,
        masked_folders: &[&str],
        is_supervised: bool,
    ) -> Self {
        let masked_folders: Vec<PathBuf> = masked_folders.iter().filter_map(real).collect();
        let writable = || confinement.writable.iter().chain([&confinement.cache]);
        let mut builder = Builder {
            plan: Self::default(),
            changeable: writable().filter_map(real).collect(),
            homes: user_folders::homes(),
            keys: keys::find(confinement),
        };
        let allowed = match confinement.files.as_ref().map(|files| &files.reading) {
            Some(Reading::Allowed(folders)) => Some(folders),
            Some(Reading::Everything) | None => None,
        };
        let users_access = if allowed.is_some() { Access::Closed } else { Access::Read };
        if allowed.is_some() {
            builder.close_user_folders(is_supervised);
        }
        let working_folders = confinement.writable.iter().cloned().chain(env::home_dir()).chain([needs.folder.into()]);
        builder.mask(&masked_folders, working_folders, users_access);
        if let Some(allowed) = allowed {
            builder.open_environment(needs, is_supervised);
            builder.open_allowed(allowed);
        }
        for path in writable() {
            if path == needs.folder || !builder.has_untrusted_link(path) {
                builder.make_writable(path);
            }
        }
        builder.hide(confinement);
        builder.show_what_is_needed(confinement, needs, !masked_folders.is_empty());

        let mut plan = Self { homes: builder.homes, ..builder.plan };
        let read_only =
            confinement.read_only.iter().map(PathBuf::as_path).chain([needs.launcher]).chain(needs.own_code);
        for path in read_only.filter_map(real) {
            if plan.access(&path) == Access::Write {
                plan.rules.insert(path, Access::Read);
            }
        }
        for (path, access) in plan.rules.clone() {
            if plan.access_around(&path) == access && !masked_folders.contains(&path) {
                plan.rules.remove(&path);
            }
        }
        let guarded = confinement.files.as_ref().and_then(|files| real(files.guarded.as_ref()?));
        if let Some(folder) = guarded.filter(|folder| is_supervised && plan.access(folder) == Access::Write) {
            plan.rules.insert(folder, Access::Guarded);
        }
        plan.recorded.extend(confinement.writable.iter().filter_map(real));
        plan
    }

    pub fn access(&self, path: &Path) -> Access {
        path.ancestors().find_map(|folder| self.rules.get(folder)).copied().unwrap_or(Access::Read)
    }

    pub fn access_around(&self, path: &Path) -> Access {
        path.parent().map_or(Access::Read, |parent| self.access(parent))
    }

    /// Whether this path holds a library's settings, which a supervisor opens without asking.
    pub fn is_settings(&self, path: &Path, is_folder: bool) -> bool {
        user_folders::is_settings(&self.homes, path, is_folder)
    }

    /// The rules on this path and on what is in it.
    pub fn rules_within<'a>(&'a self, path: &'a Path) -> impl Iterator<Item = (&'a PathBuf, &'a Access)> {
        self.rules.range(path.to_owned()..).take_while(move |(rule, _)| rule.starts_with(path))
    }

    /// The writable folders on the way to what is protected. Renaming one would move that out from under its rule.
    pub fn unmovable_folders(&self) -> BTreeSet<&Path> {
        let protected = self.rules.iter().filter(|(path, access)| !access.is_writable() && path.exists());
        let above = protected.flat_map(|(path, _)| path.ancestors().skip(1));
        above.filter(|folder| self.access(folder).is_writable() && !self.rules.contains_key(*folder)).collect()
    }

    /// The user's folder that the gate would have to allow for `path` to be read. `None` if `path` is missing or needs
    /// no permission.
    pub fn closed_folder(&self, path: &Path) -> Option<PathBuf> {
        let path = real(path).filter(|path| self.access(path) == Access::Closed)?;
        Some(folder_to_ask_for(&path, path.is_dir()))
    }
}

/// The folder to ask the user about: normally the file's own. Git reads a repository's work tree after its `.git`, so
/// one question covers both.
pub fn folder_to_ask_for(path: &Path, is_folder: bool) -> PathBuf {
    let repository = path.ancestors().find(|part| part.ends_with(".git")).and_then(Path::parent);
    let own = if is_folder { path } else { path.parent().unwrap_or(path) };
    repository.unwrap_or(own).to_owned()
}

/// Builds a plan in steps. A later step's rule replaces an earlier one's on the same path.
struct Builder {
    plan: AccessPlan,
    /// The real paths of the folders that the program can write to.
    changeable: Vec<PathBuf>,
    homes: Vec<PathBuf>,
    keys: Vec<PathBuf>,
}

impl Builder {
    fn set(&mut self, paths: impl IntoIterator<Item = PathBuf>, access: Access) {
        self.plan.rules.extend(paths.into_iter().filter_map(real).map(|path| (path, access)));
    }

    fn is_changeable(&self, path: &Path) -> bool {
        self.changeable.iter().any(|folder| path.starts_with(folder))
    }

    /// Whether a cell could have made one of the links that lead to `path`, in order to change the next kernel's rules.
    fn has_untrusted_link(&self, path: &Path) -> bool {
        links::followed_for(path).iter().any(|link| self.is_changeable(link))
    }

    fn close_user_folders(&mut self, is_supervised: bool) {
        let root = Path::new("/");
        if is_supervised {
            self.plan.rules.insert(root.into(), Access::Closed);
        } else {
            // Mounts and Seatbelt need the top of the disk itself to be readable.
            self.set(user_folders::entries(root).filter(|it| it.is_dir() && !it.is_symlink()), Access::Closed);
        }
        self.set(user_folders::system(), Access::Read);
        self.set(user_folders::personal(&self.homes), Access::Closed);
    }

    fn mask(
        &mut self,
        masked_folders: &[PathBuf],
        working_folders: impl Iterator<Item = PathBuf>,
        users_access: Access,
    ) {
        self.set(masked_folders.to_vec(), Access::Hidden);
        self.set(
            working_folders.filter_map(real).filter_map(|path| top_folder_in_tmp(&path, masked_folders)),
            users_access,
        );
        self.set(DRIVES_IN_RUN.iter().map(PathBuf::from), users_access);
    }

    /// A setting such as `PYTHONPATH=~` must not open all that the user has.
    fn open_environment(&mut self, needs: &ProgramNeeds<'_>, is_supervised: bool) {
        let mut paths = user_folders::of_programs(&self.homes, is_supervised);
        paths.extend(environment::folders(needs.program, needs.libraries, &|path| self.is_changeable(path)));
        for path in paths {
            let Some(real_path) = real(&path).filter(|real_path| self.plan.access(real_path) == Access::Closed) else {
                continue;
            };
            let is_too_wide = self.homes.iter().any(|home| home.starts_with(&real_path));
            if !is_too_wide && (real_path == path || !self.has_untrusted_link(&path)) {
                self.plan.links.extend(links::followed_for(&path));
                self.plan.rules.insert(real_path, Access::Read);
            }
        }
    }

    fn open_allowed(&mut self, allowed: &[PathBuf]) {
        let folders: Vec<PathBuf> = allowed.iter().filter(|it| !self.has_untrusted_link(it)).filter_map(real).collect();
        for folder in folders {
            self.plan.rules.retain(|path, access| !(*access == Access::Closed && path.starts_with(&folder)));
            self.plan.rules.entry(folder.clone()).or_insert(Access::Read);
            self.plan.recorded.push(folder);
        }
    }

    fn make_writable(&mut self, path: &Path) {
        let Some(real_path) = real(path) else { return };
        let is_overridden = |rule: &Path, access| access != Access::Hidden && rule.starts_with(&real_path);
        self.plan.rules.retain(|rule, access| *access == Access::Write || !is_overridden(rule, *access));
        self.plan.rules.insert(real_path, Access::Write);
        self.plan.links.extend(links::followed_for(path));
    }

    fn hide(&mut self, confinement: &Confinement) {
        let existing = confinement.hidden.iter().filter_map(real).chain(self.keys.iter().cloned());
        for hidden in existing.chain(keys::not_made_yet(confinement)).collect::<Vec<_>>() {
            let is_shown = |access| matches!(access, Access::Closed | Access::Read);
            self.plan.rules.retain(|rule, access| !(is_shown(*access) && rule.starts_with(&hidden)));
            self.plan.rules.insert(hidden, Access::Hidden);
        }
    }

    fn show_what_is_needed(&mut self, confinement: &Confinement, needs: &ProgramNeeds<'_>, has_masked_folders: bool) {
        let mut paths: Vec<PathBuf> =
            confinement.readable.iter().filter(|it| !self.has_untrusted_link(it)).cloned().collect();
        paths.extend(env::var_os("APPDIR").map(PathBuf::from));
        if has_masked_folders {
            paths.extend(DRIVERS_IN_RUN.iter().map(PathBuf::from));
        }
        paths.extend([needs.launcher].into_iter().chain(needs.own_code).map(PathBuf::from));
        for path in paths {
            self.show(&path, |access| !access.is_readable());
        }
        for path in links::installation(needs.program) {
            self.show(&path, |access| access == Access::Hidden);
        }
        self.plan.links.extend([needs.program, needs.folder].into_iter().flat_map(links::followed_for));
    }

    /// A key stays hidden, and so does a path that was itself named as hidden.
    fn show(&mut self, path: &Path, overrides: fn(Access) -> bool) {
        let Some(real_path) = real(path) else { return };
        let is_kept_hidden = self.plan.rules.get(&real_path) == Some(&Access::Hidden)
            || self.keys.iter().any(|key| real_path.starts_with(key));
        if overrides(self.plan.access(&real_path)) && !is_kept_hidden {
            self.plan.rules.insert(real_path, Access::Read);
        }
        self.plan.links.extend(links::followed_for(path));
    }
}

const DRIVES_IN_RUN: &[&str] = &["/run/media", "/run/mnt"];
/// Drivers, and the programs of NixOS.
const DRIVERS_IN_RUN: &[&str] = &["/run/nvidia/driver", "/run/opengl-driver", "/run/current-system"];

fn real(path: impl AsRef<Path>) -> Option<PathBuf> {
    path.as_ref().canonicalize().ok()
}

/// The top-level folder in `/tmp` that contains `path`. Someone who works in `/tmp/project/analysis` has their data in
/// `/tmp/project`.
fn top_folder_in_tmp(path: &Path, masked_folders: &[PathBuf]) -> Option<PathBuf> {
    let tmp = masked_folders.iter().find(|masked| masked.ends_with("tmp"))?;
    Some(tmp.join(path.strip_prefix(tmp).ok()?.components().next()?))
}
