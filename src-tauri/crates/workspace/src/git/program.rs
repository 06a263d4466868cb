//! Finds the `git` program, and runs it with limits on its time and its output.

use std::{
    env,
    io::{self, Read},
    path::{Path, PathBuf},
    process::{Command, Stdio},
    sync::mpsc,
    thread,
    time::Duration,
};

use crate::{ENVIRONMENT_MARKS, sys};

/// A named pipe in the place of `.gitignore` would hold Git for ever.
const TIMEOUT: Duration = Duration::from_secs(20);
/// What Git needs to find the user's settings. Variables such as `GIT_DIR` would lead it to another repository.
const INHERITED_VARIABLES: &str = "HOME XDG_CONFIG_HOME USERPROFILE HOMEDRIVE HOMEPATH SystemRoot ProgramData
    GIT_CONFIG_GLOBAL GIT_CONFIG_SYSTEM GIT_CONFIG_NOSYSTEM GIT_CEILING_DIRECTORIES GIT_DISCOVERY_ACROSS_FILESYSTEM";

pub struct Git {
    program: PathBuf,
    pub folder: PathBuf,
}

pub struct Output {
    pub bytes: Vec<u8>,
    pub is_cut: bool,
}

impl Git {
    /// Takes the first `git` on `PATH` that is neither in `folder` nor in an environment, where a cell might put one.
    pub fn in_folder(folder: &Path) -> Option<Self> {
        let is_environment = |prefix: &Path| ENVIRONMENT_MARKS.iter().any(|mark| prefix.join(mark).exists());
        let is_trusted =
            |bin: &PathBuf| bin.is_absolute() && !bin.starts_with(folder) && !bin.parent().is_some_and(is_environment);
        let search_path = env::var_os("PATH")?;
        let program = env::split_paths(&search_path)
            .filter(is_trusted)
            .map(|bin| bin.join(format!("git{}", env::consts::EXE_SUFFIX)))
            .find(|program| program.is_file() && !is_installer_stub(program))?;
        Some(Self { program, folder: folder.to_owned() })
    }

    pub fn command(&self) -> Command {
        let mut command = Command::new(&self.program);
        command.current_dir(&self.folder).env_clear();
        command.envs(INHERITED_VARIABLES.split_whitespace().filter_map(|name| Some((name, env::var_os(name)?))));
        // It takes no lock on the index, and fetches no missing object.
        command.env("GIT_OPTIONAL_LOCKS", "0").env("GIT_NO_LAZY_FETCH", "1").env("GIT_ALLOW_PROTOCOL", "none");
        command.stdin(Stdio::null()).stdout(Stdio::piped()).stderr(Stdio::null());
        sys::hide_console(&mut command);
        command
    }
}

/// On a Mac without the developer tools, `/usr/bin/git` only offers to install them.
fn is_installer_stub(program: &Path) -> bool {
    const TOOLS: [&str; 2] = ["/Library/Developer/CommandLineTools/usr/bin/git", "/Applications/Xcode.app"];
    cfg!(target_os = "macos")
        && program == Path::new("/usr/bin/git")
        && !TOOLS.iter().any(|tools| Path::new(tools).exists())
}

/// Returns up to `most_bytes` of what the command prints, or `None` if it fails.
pub fn run(command: &mut Command, most_bytes: usize) -> io::Result<Option<Output>> {
    let mut child = command.spawn()?;
    let stdout = child.stdout.take().ok_or(io::ErrorKind::BrokenPipe)?;
    let (sender, printed) = mpsc::channel();
    let read = move || {
        let mut bytes = Vec::new();
        let _ = sender.send(stdout.take(most_bytes as u64 + 1).read_to_end(&mut bytes).map(|_| bytes));
    };
    let timed_out = |_| io::Error::new(io::ErrorKind::TimedOut, "Git did not answer in time");
    let printed = thread::Builder::new()
        .name("git".into())
        .spawn(read)
        .and_then(|_| printed.recv_timeout(TIMEOUT).map_err(timed_out)?);

    if !printed.as_ref().is_ok_and(|bytes| bytes.len() <= most_bytes) {
        let _ = child.kill();
    }
    let exit = child.wait()?;
    let bytes = printed?;
    let is_cut = bytes.len() > most_bytes;
    Ok((exit.success() || is_cut).then_some(Output { bytes, is_cut }))
}
