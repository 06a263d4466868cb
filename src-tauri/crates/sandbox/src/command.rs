//! Starts a program through the launcher, in the sandbox, with its temporary folder and its proxy.

use std::{
    env,
    ffi::OsString,
    fs, io,
    path::{Path, PathBuf},
    sync::Arc,
};

use tempfile::TempDir;
use tokio::process::Command;

use super::{AccessPlan, NONE, Program, RefuseAll, caches, plan::Needs, renviron, sandbox_name};
use crate::{
    proxy::{Entrances, Proxy},
    sys::{self, FileLink, Pipes, Process},
    variables,
};

/// To set the sandbox up. Nothing of the program runs in a try that fails.
const TRIES: usize = 8;
const TEMPORARY_IN_TMP: &str = "assay-tmp";

/// What a platform needs to build the command.
pub struct Setting<'a> {
    pub sandbox: &'static str,
    pub program: &'a Program,
    pub plan: &'a AccessPlan,
    pub is_supervised: bool,
    /// Its real path. The program may use the folder `tmp` in it.
    pub private: &'a Path,
    /// The program's temporary folder, as the program names it.
    pub temporary: &'a Path,
    pub entrances: &'a Entrances,
}

/// What must last as long as the process.
pub struct SandboxGuard {
    pub plan: Arc<AccessPlan>,
    pub file_link: Option<FileLink>,
    _proxy: Proxy,
    _private: TempDir,
}

pub struct SandboxedProcess {
    pub process: Process,
    pub pipes: Pipes,
    pub sandbox_guard: SandboxGuard,
}

struct Prepared {
    command: Command,
    private: TempDir,
    entrances: Entrances,
    plan: AccessPlan,
}

impl Program {
    /// `own_code` is a folder that the program can read, and never write.
    pub async fn spawn(self, own_code: Option<PathBuf>) -> io::Result<SandboxedProcess> {
        // Bubblewrap gives up if a key or a socket that it is to cover has gone since the plan was made.
        for _ in 1..TRIES {
            let confined = self.clone().spawn_once(own_code.clone()).await?;
            if confined.process.has_worker() {
                return Ok(confined);
            }
        }
        self.spawn_once(own_code).await
    }

    async fn spawn_once(self, own_code: Option<PathBuf>) -> io::Result<SandboxedProcess> {
        let gate = self.confinement.gate.clone();
        let file_gate = self.confinement.files.as_ref().map(|files| files.gate.clone());
        let Prepared { command, private, entrances, plan } =
            tokio::task::spawn_blocking(move || self.prepare(own_code.as_deref())).await??;
        let (process, pipes, mut inside) = sys::spawn(command).await?;
        let file_gate = file_gate.unwrap_or_else(|| Arc::new(RefuseAll));
        let file_link = inside.take_file_sockets().map(|sockets| sockets.serve(file_gate)).transpose()?;
        let proxy = Proxy::start(entrances, inside, gate)?;
        let sandbox_guard = SandboxGuard { plan: Arc::new(plan), file_link, _proxy: proxy, _private: private };
        Ok(SandboxedProcess { process, pipes, sandbox_guard })
    }

    fn prepare(mut self, own_code: Option<&Path>) -> io::Result<Prepared> {
        let sandbox = sandbox_name();
        self.folder = std::path::absolute(&self.folder)?;
        self.launcher = std::path::absolute(&self.launcher)?;
        let cache = std::path::absolute(&self.confinement.cache)?;
        fs::create_dir_all(&cache).map_err(|error| unwritable(&cache, &error))?;
        let private = sys::private_folder().map_err(|error| unwritable(&env::temp_dir(), &error))?;
        fs::create_dir(private.path().join("tmp"))?;

        let screens = sys::screens(sandbox);
        let libraries: Vec<PathBuf> = self.variables.iter().flat_map(|(_, value)| env::split_paths(value)).collect();
        let needs = Needs {
            program: &self.path,
            launcher: &self.launcher,
            folder: &self.folder,
            own_code,
            libraries: &libraries,
        };
        let is_supervised = self.confinement.files.is_some() && sys::can_supervise(sandbox);
        let plan = if sandbox == NONE {
            AccessPlan::default()
        } else {
            AccessPlan::new(&self.confinement, &needs, screens, is_supervised)
        };
        let mut real_temporary = private.path().join("tmp");
        let mut temporary = if screens.contains(&"/tmp") { "/tmp".into() } else { real_temporary.clone() };
        // Landlock cannot allow all of a /tmp that has the workspace in it, and no program made there could be run.
        if is_supervised && screens.contains(&"/tmp") && plan.rules_within(&temporary).count() > 1 {
            real_temporary.push(TEMPORARY_IN_TMP);
            temporary.push(TEMPORARY_IN_TMP);
            fs::create_dir(&real_temporary)?;
        }
        let entrances = Entrances::new(&self.confinement.ports, sys::has_own_network(sandbox))?;
        let setting = Setting {
            sandbox,
            program: &self,
            plan: &plan,
            is_supervised,
            private: private.path(),
            temporary: &temporary,
            entrances: &entrances,
        };
        let mut command = sys::confined_command(&setting)?;

        let mut all = variables::for_worker(env::vars_os(), &self.path);
        let granted = self.confinement.variables.iter().filter_map(|name| Some((name.into(), env::var_os(name)?)));
        all.extend(granted.filter(|(name, _): &(OsString, _)| !name.to_string_lossy().starts_with("ASSAY_")));
        all.retain(|(name, _)| !name.to_string_lossy().to_uppercase().ends_with("_PROXY"));
        all.extend(entrances.variables().map(|(name, value)| (name.into(), value.into())));
        if sandbox != NONE {
            all.extend(["TMPDIR", "TMP", "TEMP"].map(|name| (name.into(), temporary.clone().into())));
            let is_writable = |path: &Path| path.canonicalize().is_ok_and(|path| plan.access(&path).is_writable());
            all.extend(caches::variables(&cache, is_writable).into_iter().map(|(name, value)| (name.into(), value)));
            if let Some(settings) = renviron::filtered(&self.folder, &self.confinement.variables, is_writable) {
                fs::write(real_temporary.join(".Renviron"), settings)?;
                all.push((renviron::VARIABLE.into(), temporary.join(".Renviron").into()));
            }
            // For a worker's hints.
            if own_code.is_some() {
                let writable = plan.rules.iter().filter(|(_, access)| access.is_writable());
                let lines: Vec<_> = writable.map(|(path, _)| path.to_string_lossy()).collect();
                all.push(("ASSAY_WORKER_SANDBOX".into(), sandbox.into()));
                all.push(("ASSAY_WORKER_WRITABLE".into(), lines.join("\n").into()));
            }
            all.retain(|(name, _)| !OUT_OF_REACH.iter().any(|gone| name == gone));
        }
        all.extend(self.variables.iter().map(|(name, value)| (name.into(), value.clone())));
        command.envs(all);
        Ok(Prepared { command, private, entrances, plan })
    }
}

/// They name services that the sandbox hides. Libraries that see them try those, and fail, before their fallbacks.
const OUT_OF_REACH: &[&str] = &["DISPLAY", "WAYLAND_DISPLAY", "DBUS_SESSION_BUS_ADDRESS", "XDG_RUNTIME_DIR"];

fn unwritable(folder: &Path, error: &io::Error) -> io::Error {
    io::Error::new(error.kind(), format!("\"{}\" cannot be written: {error}", folder.display()))
}
