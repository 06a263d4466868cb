//! Applies a plan with Landlock, which can only allow a folder with all that is in it.

use std::{
    fs, io,
    path::{Path, PathBuf},
};

use landlock::{
    ABI, Access as _, AccessFs, BitFlags, PathBeneath, PathFd, Ruleset, RulesetAttr, RulesetCreated,
    RulesetCreatedAttr, RulesetError, RulesetStatus, Scope,
};

use crate::sandbox::{Access, Plan};

/// The first that stops truncation, from Linux 6.2.
const OLDEST: libc::c_long = 3;
/// The first that governs connections to Unix sockets.
const WITH_SOCKETS: libc::c_long = 9;

fn version() -> libc::c_long {
    // SAFETY: with this flag the call takes no attributes, and only returns the version.
    unsafe { libc::syscall(libc::SYS_landlock_create_ruleset, std::ptr::null::<u8>(), 0_usize, 1_u32) }
}

pub fn is_supported() -> bool {
    version() >= OLDEST
}

/// Confines the calling thread, and all that it starts.
pub fn confine(plan: &Plan) -> io::Result<()> {
    let all = AccessFs::from_all(ABI::V3);
    let build = || {
        let mut rules = Ruleset::default().handle_access(all)?.scope(Scope::from_all(ABI::V6))?.create()?;
        // Otherwise no folder above a hidden one could be listed.
        allow(&mut rules, Path::new("/"), AccessFs::ReadDir.into())?;
        allow(&mut rules, Path::new("/proc/self"), AccessFs::WriteFile | AccessFs::Truncate)?;
        for path in cover(plan, |access| access != Access::Hidden) {
            allow(&mut rules, &path, AccessFs::from_read(ABI::V3))?;
        }
        for path in cover(plan, |access| matches!(access, Access::Write | Access::Frozen)) {
            allow(&mut rules, &path, all)?;
        }
        rules.restrict_self()
    };
    match build().map_err(io::Error::other)?.ruleset {
        RulesetStatus::NotEnforced => Err(io::ErrorKind::Unsupported.into()),
        _ => Ok(()),
    }
}

/// A read-only mount does not stop connections to the sockets on it. Where Linux can, this does.
pub fn confine_sockets(plan: &Plan, own: &[&str]) -> io::Result<()> {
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

/// The fewest paths that take in all that is `allowed`. A folder with an exception in it gives way to its entries.
fn cover(plan: &Plan, allowed: impl Fn(Access) -> bool) -> Vec<PathBuf> {
    let openings = plan.rules.keys().filter(|path| !allowed(plan.access_around(path)));
    let (mut open, mut found): (Vec<PathBuf>, _) = (openings.cloned().chain(["/".into()]).collect(), Vec::new());
    let exceptions: Vec<&PathBuf> = plan.rules.keys().filter(|path| !allowed(plan.access(path))).collect();
    while let Some(path) = open.pop() {
        if !allowed(plan.access(&path)) {
            continue;
        }
        if exceptions.iter().any(|exception| exception.starts_with(&path)) {
            let entries = fs::read_dir(&path).into_iter().flatten().flatten();
            // A rule on a link would open its target.
            let real = entries.filter(|entry| entry.file_type().is_ok_and(|kind| !kind.is_symlink()));
            open.extend(real.map(|entry| entry.path()));
        } else {
            found.push(path);
        }
    }
    found
}
