//! Turns a plan into bubblewrap's mounts. Each costs a fraction of a millisecond, so there are few.

use std::{
    collections::{BTreeMap, BTreeSet},
    fs, io,
    os::unix::fs::FileTypeExt,
    path::{Path, PathBuf},
    process::Stdio,
    sync::LazyLock,
};

use tokio::process::Command;

use super::NAME_SERVICES;
use crate::{AccessPlan, command_spec::CommandSpec, plan::Access};

/// The launcher is process 1, so all ends with it. It watches the app itself, to give the worker its grace.
const BASE: &str = "--unshare-user-try --unshare-pid --unshare-net --unshare-ipc --as-pid-1 --cap-drop ALL
    --ro-bind / / --dev /dev --proc /proc";
const MAX_SOCKETS: usize = 100;

/// bubblewrap's path. It is never looked up on `PATH`, which can hold a folder that cells write to.
static PROGRAM: LazyLock<Option<PathBuf>> = LazyLock::new(|| {
    let folders = ["/usr/bin", "/bin", "/usr/local/bin", "/run/current-system/sw/bin"];
    folders.iter().map(|folder| Path::new(folder).join("bwrap")).find(|path| path.is_file())
});

/// Tries bubblewrap. Being installed is not enough: containers and AppArmor can deny it namespaces.
pub fn works() -> bool {
    PROGRAM.as_ref().is_some_and(|program| {
        let mut trial = std::process::Command::new(program);
        trial.args(BASE.split_whitespace()).args(["/bin/sh", "-c", ":"]).env_clear().current_dir("/");
        let cause = match trial.stdin(Stdio::null()).output() {
            Ok(output) if output.status.success() => return true,
            Ok(output) => String::from_utf8_lossy(&output.stderr).trim().to_owned(),
            Err(error) => error.to_string(),
        };
        tracing::warn!(cause, "bubblewrap is installed, but cannot make a sandbox");
        false
    })
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Mount {
    Empty,
    ReadOnly,
    Writable,
}

impl Mount {
    /// Under a supervisor the user's folders are mounted, and Landlock denies reading them until the user allows it.
    fn of(access: Access, is_supervised: bool) -> Self {
        match access {
            Access::Closed if is_supervised => Self::ReadOnly,
            Access::Hidden | Access::Closed => Self::Empty,
            Access::Read => Self::ReadOnly,
            Access::Guarded | Access::Write => Self::Writable,
        }
    }
}

/// Builds the command up to the launcher's path. The caller adds the launcher's arguments.
pub fn command(spec: &CommandSpec<'_>) -> io::Result<Command> {
    let plan = spec.plan;
    let mut command = Command::new(PROGRAM.as_ref().ok_or(io::ErrorKind::NotFound)?);
    command.args(BASE.split_whitespace());
    for device in super::accelerators() {
        command.arg("--dev-bind-try").args([&device, &device]);
    }

    let mount_for = |access| Mount::of(access, spec.is_supervised);
    let mut mounts: BTreeMap<&Path, Mount> =
        plan.unmovable_folders().into_iter().map(|it| (it, Mount::Writable)).collect();
    let needs_mount = |path: &Path, access| {
        let is_masked = super::masked_folders(spec.sandbox).iter().any(|masked| path == Path::new(masked));
        (is_masked || mount_for(access) != mount_for(plan.access_around(path))) && path.exists()
    };
    let rules = plan.rules.iter().filter(|(path, access)| needs_mount(path, **access));
    mounts.extend(rules.map(|(path, access)| (path.as_path(), mount_for(*access))));
    let tmp = fs::canonicalize("/tmp").unwrap_or_default();
    let mut emptied = Vec::new();
    for (path, mount) in mounts {
        match mount {
            Mount::Empty if path == tmp => command.arg("--bind").arg(spec.private.join("tmp")).arg(path),
            Mount::Empty if path.is_dir() => {
                emptied.push(path);
                command.arg("--tmpfs").arg(path)
            }
            Mount::Empty => command.args(["--ro-bind", "/dev/null"]).arg(path),
            Mount::ReadOnly => command.arg("--ro-bind-try").args([path, path]),
            Mount::Writable => command.arg("--bind-try").args([path, path]),
        };
    }
    if !spec.is_supervised {
        for socket in exposed_sockets(plan) {
            command.args(["--ro-bind", "/dev/null"]).arg(socket);
        }
    }
    for link in plan.links.iter().filter(|link| mount_for(plan.access(link)) == Mount::Empty) {
        if let Ok(target) = link.read_link() {
            command.arg("--symlink").arg(target).arg(link);
        }
    }
    if let Some(hosts) = hosts_file(spec)? {
        command.arg("--ro-bind").arg(hosts).arg(fs::canonicalize("/etc/hosts")?);
    }
    // Without this, a file could be saved there, and would be lost when the sandbox ends.
    for folder in emptied {
        command.arg("--remount-ro").arg(folder);
    }
    command.arg("--").arg(&spec.program.launcher);
    Ok(command)
}

/// The Unix sockets to mask. A read-only mount does not stop connections, and a program could escape through a socket
/// such as LXD's or an editor's.
fn exposed_sockets(plan: &AccessPlan) -> BTreeSet<PathBuf> {
    let table = fs::read("/proc/net/unix").unwrap_or_default();
    let table = String::from_utf8_lossy(&table);
    let is_shown = |path: &PathBuf| plan.access(path) == Access::Read && !path.starts_with("/dev");
    let named = table.lines().filter_map(|row| Some(PathBuf::from(&row[row.find(" /")? + 1..])));
    let named: BTreeSet<PathBuf> = named.filter(is_shown).collect();
    let real = named.iter().filter_map(|path| path.canonicalize().ok()).filter(is_shown);
    real.filter(|path| path.metadata().is_ok_and(|file| file.file_type().is_socket()))
        .filter(|path| !NAME_SERVICES.iter().any(|service| path.starts_with(service)))
        .take(MAX_SOCKETS)
        .collect()
}

/// Writes a hosts file that resolves each granted name to the local listener that forwards to it.
fn hosts_file(spec: &CommandSpec<'_>) -> io::Result<Option<PathBuf>> {
    let names = spec.endpoints.granted().map(|(host, _)| host);
    let names: Vec<&str> = names.filter(|host| host.parse::<std::net::IpAddr>().is_err()).collect();
    if names.is_empty() {
        return Ok(None);
    }
    let Ok(system) = fs::read_to_string("/etc/hosts") else { return Ok(None) };
    let own = names.iter().filter_map(|name| Some(format!("{} {name}\n", spec.endpoints.local_address_of(name)?)));
    let others = system.lines().map(|line| {
        let words = line.split_whitespace().filter(|word| !names.iter().any(|name| name.eq_ignore_ascii_case(word)));
        words.collect::<Vec<_>>().join(" ") + "\n"
    });
    let path = spec.private.join("hosts");
    fs::write(&path, own.chain(others).collect::<String>())?;
    Ok(Some(path))
}
