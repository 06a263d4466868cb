//! Starts a worker through the launcher, and explains a start that fails.

use std::{env, ffi::OsString, fs, io, path::PathBuf};

use assay_envs::language;
use assay_protocol::{Error, Language, Result};
use assay_sandbox::{Confinement, Process, Program, SandboxGuard, SandboxedProcess};

use crate::{
    bytecode,
    wire::{self, Wire},
    workers,
};

#[derive(Debug, Clone)]
pub struct Launch {
    pub language: Language,
    pub interpreter: PathBuf,
    pub workspace: PathBuf,
    /// Where the workers are unpacked. Processes can share it.
    pub runtime_dir: PathBuf,
    /// A program whose `main` begins with [`assay_sandbox::run_launcher_if_asked`].
    pub launcher: PathBuf,
    pub confinement: Confinement,
    /// Environment variables for the worker, added to those that it inherits.
    pub variables: Vec<(String, OsString)>,
}

pub struct Started {
    pub process: Process,
    pub wire: Wire,
    pub sandbox_guard: SandboxGuard,
    /// This interpreter's copy of the workers.
    pub workers: PathBuf,
}

impl Launch {
    pub(crate) async fn spawn(&self) -> Result<Started> {
        let launch = self.clone();
        let (mut program, workers) = tokio::task::spawn_blocking(move || launch.program())
            .await
            .map_err(|error| self.failure(&error.to_string(), "Try again."))??;
        let marker = wire::new_marker();
        program.variables.push((wire::MARKER_VARIABLE.into(), marker.clone().into()));
        let SandboxedProcess { process, pipes, sandbox_guard } =
            program.spawn(Some(workers.clone())).await.map_err(|error| {
                let cause = format!("Assay's own program, \"{}\", did not start ({error})", self.launcher.display());
                self.failure(&cause, "Quit Assay and open it again.")
            })?;
        Ok(Started { process, wire: Wire::new(pipes, &marker), sandbox_guard, workers })
    }

    /// Unpacks the workers, and returns the program to start and the workers' folder.
    fn program(&self) -> Result<(Program, PathBuf)> {
        let traits = language::traits(self.language);
        // Not canonical: a virtual environment's interpreter is a link out of it.
        let interpreter = std::path::absolute(&self.interpreter)
            .and_then(
                |path| if fs::metadata(&path)?.is_dir() { Err(io::ErrorKind::IsADirectory.into()) } else { Ok(path) },
            )
            .map_err(|error| match error.kind() {
                io::ErrorKind::NotFound => self.failure("no such file", PICK_ANOTHER),
                io::ErrorKind::IsADirectory => self.failure("that is a folder, not a program", PICK_ANOTHER),
                _ => self.failure(&error.to_string(), PICK_ANOTHER),
            })?;
        if !workers::contains(traits.entry) {
            let cause = format!("this build of Assay has no {} kernel", self.language);
            return Err(self.failure(&cause, "Use a Python cell."));
        }
        if !self.workspace.is_dir() {
            let cause = format!("the workspace \"{}\" is not a folder", self.workspace.display());
            return Err(self.failure(&cause, "Put it back, or choose another workspace."));
        }
        let folder = workers::unpack(&self.runtime_dir, bytecode::key(&interpreter)).map_err(|error| {
            let cause = format!("\"{}\" cannot be written ({error})", self.runtime_dir.display());
            self.failure(&cause, "Check that folder's permissions and the disk's free space.")
        })?;
        let program = Program {
            path: interpreter,
            arguments: traits.arguments.iter().map(OsString::from).chain([folder.join(traits.entry).into()]).collect(),
            variables: self.variables.iter().cloned().chain([hash_seed()]).collect(),
            folder: self.workspace.clone(),
            launcher: self.launcher.clone(),
            confinement: self.confinement.clone(),
        };
        Ok((program, folder))
    }

    /// The error for an interpreter that started, but never became ready. `printed` is its output.
    pub(crate) fn not_ready(&self, cause: &str, printed: &str) -> Error {
        let fix = format!("Assay needs {}. {PICK_ANOTHER}", language::requirement(self.language));
        let mut error = self.failure(cause, &fix);
        let printed = printed.trim();
        if !printed.is_empty() {
            let last_part = &printed[printed.ceil_char_boundary(printed.len().saturating_sub(2000))..];
            error.message += &format!(" It printed:\n{last_part}");
        }
        error
    }

    fn failure(&self, cause: &str, fix: &str) -> Error {
        Error::unavailable(format!(
            "Could not start {} at \"{}\": {cause}. {fix}",
            self.language,
            self.interpreter.display()
        ))
    }
}

/// The `PYTHONHASHSEED` variable. Python orders a set of strings by their hashes, so a fixed seed keeps that order the
/// same after a sleep, in a fork and in a replay. R needs it too, for a Python that a cell may start.
pub fn hash_seed() -> (String, OsString) {
    const NAME: &str = "PYTHONHASHSEED";
    let chosen = env::var_os(NAME).filter(|seed| seed.to_str().is_some_and(|seed| seed.parse::<u32>().is_ok()));
    (NAME.to_owned(), chosen.unwrap_or_else(|| "0".into()))
}

const PICK_ANOTHER: &str = "Pick another environment in Settings.";
