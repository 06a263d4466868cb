//! Applies a plan with Landlock, which can only allow a folder with all that is in it.

use std::{
    collections::HashSet,
    fs, io,
    path::{Path, PathBuf},
};

use landlock::{
    ABI, Access as _, AccessFs, BitFlags, PathBeneath, PathFd, Ruleset, RulesetAttr, RulesetCreated,
    RulesetCreatedAttr, RulesetError, RulesetStatus, Scope,
};

use crate::{AccessPlan, plan::Access};

/// The first Landlock version that can deny truncation, from Linux 6.2.
pub const WITH_TRUNCATION: libc::c_long = 3;
/// The first Landlock version that governs connections to Unix sockets.
const WITH_SOCKETS: libc::c_long = 9;

/// Landlock's version, which is less than 1 if Landlock is missing or turned off.
pub fn version() -> libc::c_long {
    // SAFETY: with this flag the call takes no attributes, and only returns the version.
    unsafe { libc::syscall(libc::SYS_landlock_create_ruleset, std::ptr::null::<u8>(), 0_usize, 1_u32) }
}

/// The part of a plan that Landlock itself allows. The supervisor provides the rest.
#[derive(Clone)]
pub struct Coverage {
    readable: HashSet<PathBuf>,
    writable: HashSet<PathBuf>,
    /// The covered paths whose file may be replaced. A rule is tied to the file, not to its path, so these can lose
    /// theirs.
    replaceable: HashSet<PathBuf>,
    /// Where sockets and named pipes can be made.
    changeable: Vec<PathBuf>,
}

impl Coverage {
    pub fn of(plan: &AccessPlan) -> Self {
        let readable = cover(plan, Access::is_readable);
        let writable = cover(plan, |access| access == Access::Write);
        let can_be_replaced =
            |path: &&PathBuf| !path.is_dir() || (!plan.rules.contains_key(*path) && plan.access(path).is_writable());
        let replaceable = readable.iter().chain(&writable).filter(can_be_replaced).cloned().collect();
        let changeable = plan.rules.iter().filter(|(_, access)| access.is_writable()).map(|(path, _)| path.clone());
        Self { readable, writable, replaceable, changeable: changeable.collect() }
    }

    pub fn reads(&self, path: &Path) -> bool {
        path.ancestors().any(|part| self.readable.contains(part))
    }

    pub fn always_reads(&self, path: &Path) -> bool {
        path.ancestors().any(|part| self.readable.contains(part) && !self.replaceable.contains(part))
    }

    pub fn always_writes(&self, path: &Path) -> bool {
        path.ancestors().any(|part| self.writable.contains(part) && !self.replaceable.contains(part))
    }

    /// Confines the calling thread, and all that it starts.
    pub fn confine(&self) -> io::Result<()> {
        let all = AccessFs::from_all(ABI::V3);
        let build = || {
            let mut rules = Ruleset::default().handle_access(all)?.scope(Scope::from_all(ABI::V6))?.create()?;
            allow(&mut rules, Path::new("/proc/self"), AccessFs::WriteFile | AccessFs::Truncate)?;
            for path in &self.readable {
                allow(&mut rules, path, AccessFs::from_read(ABI::V3))?;
            }
            for path in &self.writable {
                allow(&mut rules, path, all)?;
            }
            for path in self.changeable.iter().filter(|path| path.is_dir()) {
                allow(&mut rules, path, AccessFs::MakeSock | AccessFs::MakeFifo)?;
            }
            rules.restrict_self()
        };
        match build().map_err(io::Error::other)?.ruleset {
            RulesetStatus::NotEnforced => Err(io::ErrorKind::Unsupported.into()),
            _ => Ok(()),
        }
    }
}

/// A read-only mount does not stop connections to the sockets on it. Where Linux can, this does.
pub fn confine_sockets(plan: &AccessPlan, own: &[&str]) -> io::Result<()> {
    if version() < WITH_SOCKETS {
        return Ok(());
    }
    let build = || {
        let mut rules = Ruleset::default().handle_access(AccessFs::ResolveUnix | AccessFs::Refer)?.create()?;
        allow(&mut rules, Path::new("/"), AccessFs::Refer.into())?;
        let writable = plan.rules.iter().filter(|(_, access)| **access == Access::Write).map(|(path, _)| &**path);
        for path in writable.chain(own.iter().map(Path::new)) {
            allow(&mut rules, path, AccessFs::ResolveUnix.into())?;
        }
        rules.restrict_self()
    };
    build().map(drop).map_err(io::Error::other)
}

fn allow(rules: &mut RulesetCreated, path: &Path, access: BitFlags<AccessFs>) -> Result<(), RulesetError> {
    // What cannot be opened is gone, or closed to the user anyway. For a file, the rights of folders are dropped.
    PathFd::new(path).map_or(Ok(()), |file| rules.add_rule(PathBeneath::new(file, access)).map(drop))
}

/// The fewest paths that cover all that is `allowed`. A folder that contains an exception is replaced by its entries.
fn cover(plan: &AccessPlan, allowed: impl Fn(Access) -> bool) -> HashSet<PathBuf> {
    let openings = plan.rules.keys().filter(|path| !allowed(plan.access_around(path)));
    let mut open: Vec<PathBuf> = openings.cloned().chain(["/".into()]).collect();
    let mut found = HashSet::new();
    while let Some(path) = open.pop() {
        if !allowed(plan.access(&path)) {
            continue;
        }
        if plan.rules_within(&path).any(|(_, access)| !allowed(*access)) {
            let entries = fs::read_dir(&path).into_iter().flatten().flatten();
            // A rule on a link would open its target.
            let real = entries.filter(|entry| entry.file_type().is_ok_and(|kind| !kind.is_symlink()));
            open.extend(real.map(|entry| entry.path()));
        } else {
            found.insert(path);
        }
    }
    found
}
