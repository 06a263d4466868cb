//! Settles a confinement's overlapping lists into one rule for each real path.

use std::{
    collections::{BTreeMap, BTreeSet},
    env,
    path::{Path, PathBuf},
};

use serde::{Deserialize, Serialize};

use super::{Confinement, keys, links};

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub enum Access {
    Hidden,
    Read,
    /// As `Read`, but left writable by a sandbox that could protect it only by breaking the folder around it.
    Frozen,
    Write,
}

/// What the confined program needs, whatever its confinement says.
pub struct Needs<'a> {
    pub program: &'a Path,
    pub launcher: &'a Path,
    pub folder: &'a Path,
    /// Readable, and never writable.
    pub own_code: Option<&'a Path>,
}

/// Whatever has no rule on or above it is readable.
#[derive(Debug, Default, Clone)]
pub struct Plan {
    /// A folder comes before what is in it, and each rule differs from the one above it.
    pub rules: BTreeMap<PathBuf, Access>,
    /// Links on the way to what is not hidden.
    pub links: BTreeSet<PathBuf>,
}

impl Plan {
    /// `screens` are system folders that the sandbox replaces. The program's own parts of them stay readable.
    pub fn new(confinement: &Confinement, needs: &Needs<'_>, screens: &[&str]) -> Self {
        let mut plan = Self::default();
        let home = env::home_dir();
        let screens: Vec<PathBuf> = screens.iter().filter_map(real).collect();
        plan.rules.extend(screens.iter().map(|screen| (screen.clone(), Access::Hidden)));
        let near = confinement.writable.iter().map(PathBuf::as_path).chain(home.as_deref()).chain([needs.folder]);
        for path in near.filter_map(real) {
            plan.rules.extend(top_folder_in_tmp(&path, &screens).map(|top| (top, Access::Read)));
        }

        let writable = || confinement.writable.iter().chain([&confinement.cache]);
        let changeable: Vec<PathBuf> = writable().filter_map(real).collect();
        // A cell could have made that link, to steer the next kernel's rules.
        let is_steered = |path: &Path| {
            links::on_the_way(path).iter().any(|link| changeable.iter().any(|folder| link.starts_with(folder)))
        };
        for path in writable().filter(|path| *path == needs.folder || !is_steered(path)) {
            plan.rules.extend(real(path).map(|path| (path, Access::Write)));
            plan.links.extend(links::on_the_way(path));
        }
        let keys = keys::find(confinement);
        let hidden = confinement.hidden.iter().filter_map(real).chain(keys.iter().cloned());
        plan.rules.extend(hidden.map(|path| (path, Access::Hidden)));

        let given = confinement.readable.iter().filter(|path| !is_steered(path)).cloned();
        let bundle = env::var_os("APPDIR").map(PathBuf::from);
        let drivers = SHOWN_IN_RUN.iter().map(PathBuf::from).filter(|_| !screens.is_empty());
        let own = [needs.launcher].into_iter().chain(needs.own_code).map(PathBuf::from);
        for path in given.chain(links::installation(needs.program)).chain(bundle).chain(drivers).chain(own) {
            let Some(place) = real(&path) else { continue };
            if plan.access(&place) == Access::Hidden && !keys.iter().any(|key| place.starts_with(key)) {
                plan.rules.entry(place).or_insert(Access::Read);
            }
            plan.links.extend(links::on_the_way(&path));
        }
        plan.links.extend([needs.program, needs.folder].into_iter().flat_map(links::on_the_way));

        let frozen = confinement.read_only.iter().map(PathBuf::as_path).chain([needs.launcher]);
        let protected = frozen.map(|path| (path, Access::Frozen)).chain(needs.own_code.map(|own| (own, Access::Read)));
        for (path, access) in protected {
            if let Some(path) = real(path).filter(|path| plan.access(path) == Access::Write) {
                plan.rules.insert(path, access);
            }
        }
        for (path, access) in plan.rules.clone() {
            if plan.access_around(&path) == access && !screens.contains(&path) {
                plan.rules.remove(&path);
            }
        }
        plan
    }

    pub fn access(&self, path: &Path) -> Access {
        path.ancestors().find_map(|folder| self.rules.get(folder)).copied().unwrap_or(Access::Read)
    }

    pub fn access_around(&self, path: &Path) -> Access {
        path.parent().map_or(Access::Read, |parent| self.access(parent))
    }

    /// The writable folders on the way to what is protected. Renaming one would move that out from under its rule.
    pub fn pinned(&self) -> BTreeSet<&Path> {
        let protected = self.rules.iter().filter(|(_, access)| **access != Access::Write);
        let above = protected.flat_map(|(path, _)| path.ancestors().skip(1));
        above.filter(|folder| self.access(folder) == Access::Write && !self.rules.contains_key(*folder)).collect()
    }
}

/// Removable drives, drivers, and the programs of NixOS.
const SHOWN_IN_RUN: &[&str] =
    &["/run/media", "/run/mnt", "/run/nvidia/driver", "/run/opengl-driver", "/run/current-system"];

fn real(path: impl AsRef<Path>) -> Option<PathBuf> {
    path.as_ref().canonicalize().ok()
}

/// Someone who works in `/tmp/project/analysis` has their data in `/tmp/project`.
fn top_folder_in_tmp(path: &Path, screens: &[PathBuf]) -> Option<PathBuf> {
    let tmp = screens.iter().find(|screen| screen.ends_with("tmp"))?;
    Some(tmp.join(path.strip_prefix(tmp).ok()?.components().next()?))
}
