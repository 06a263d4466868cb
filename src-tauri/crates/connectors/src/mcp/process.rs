//! The process of a stdio server, and the end of its stderr, which is shown if it fails.

use std::{
    collections::VecDeque,
    env,
    path::{Path, PathBuf},
    process::Stdio,
    sync::Arc,
    time::Duration,
};

use parking_lot::Mutex;
use tokio::{
    io::AsyncReadExt,
    process::{ChildStderr, ChildStdin, ChildStdout, Command},
    sync::{oneshot, watch},
    task::spawn_blocking,
    time::timeout,
};

use super::{entry::Program, variables};
use crate::sys;

const KEPT_BYTES: usize = 2000;
const KEPT_LINES: usize = 12;
/// A process that left the group can hold stderr open.
const DRAIN_TIMEOUT: Duration = Duration::from_millis(500);

/// Dropping it ends the server and its children.
pub(super) struct Process {
    stderr: Arc<Mutex<VecDeque<u8>>>,
    exit: watch::Receiver<Option<String>>,
    _kill_on_drop: oneshot::Sender<()>,
}

impl Process {
    pub async fn start(program: &Program) -> Result<(Self, ChildStdout, ChildStdin), String> {
        let failed = |cause: &dyn std::fmt::Display| format!("\"{}\" could not be run: {cause}", program.command);
        // Finding the program can mean waiting for the login shell.
        let wanted = program.clone();
        let command = spawn_blocking(move || command(&wanted)).await.map_err(|error| failed(&error))??;
        let (mut child, tether) = assay_sandbox::spawn_tethered(command).map_err(|error| failed(&error))?;
        let (Some(stdin), Some(stdout), Some(pipe)) =
            (child.stdin().take(), child.stdout().take(), child.stderr().take())
        else {
            return Err(failed(&"it has no pipes"));
        };
        let stderr = Arc::default();
        let drained = tokio::spawn(keep_tail(pipe, Arc::clone(&stderr)));
        let (kill_on_drop, dropped) = oneshot::channel();
        let (ended, exit) = watch::channel(None);
        tokio::spawn(async move {
            let status = tokio::select! {
                status = child.inner_mut().wait() => status,
                _ = dropped => return,
            };
            drop((child, tether));
            let _ = timeout(DRAIN_TIMEOUT, drained).await;
            ended.send_replace(Some(status.map_or_else(|error| error.to_string(), |status| status.to_string())));
        });
        Ok((Self { stderr, exit, _kill_on_drop: kill_on_drop }, stdout, stdin))
    }

    pub fn has_ended(&self) -> bool {
        self.exit.borrow().is_some()
    }

    /// Waits for the process to exit, and returns its status, such as "exit status: 1".
    pub async fn ended(&self) -> String {
        self.exit.clone().wait_for(Option::is_some).await.ok().and_then(|exit| exit.clone()).unwrap_or_default()
    }

    pub fn last_lines(&self) -> String {
        let text = String::from_utf8_lossy(self.stderr.lock().make_contiguous()).into_owned();
        let lines: Vec<_> = text.lines().filter(|line| !line.trim().is_empty()).collect();
        lines[lines.len().saturating_sub(KEPT_LINES)..].join("\n")
    }
}

async fn keep_tail(mut pipe: ChildStderr, tail: Arc<Mutex<VecDeque<u8>>>) {
    let mut chunk = vec![0; 8192];
    while let Ok(count @ 1..) = pipe.read(&mut chunk).await {
        let mut tail = tail.lock();
        tail.extend(&chunk[..count]);
        let excess = tail.len().saturating_sub(KEPT_BYTES);
        tail.drain(..excess);
    }
}

fn command(program: &Program) -> Result<Command, String> {
    let folder = expand_home(program.cwd.as_deref().unwrap_or("~"));
    let folder = env::home_dir().unwrap_or_default().join(folder);
    let folder = match (folder.is_dir(), &program.cwd) {
        (true, _) => folder,
        (false, None) => env::temp_dir(),
        (false, Some(cwd)) => return Err(format!("its folder \"{cwd}\" does not exist")),
    };
    let configured_path =
        program.env.iter().find(|(name, _)| name.eq_ignore_ascii_case("PATH")).map(|(_, path)| path.into());
    let path = configured_path.or_else(|| env::var_os("PATH")).unwrap_or_default();
    let mut folders: Vec<_> = env::split_paths(&path).chain(sys::usual_folders()).filter(|f| f.is_absolute()).collect();
    let file = find(&program.command, &folder, &folders).or_else(|| {
        // An app that was opened from a desktop icon lacks the folders that nvm or conda put on the user's PATH.
        folders.extend(assay_sandbox::last_login_folders());
        find(&program.command, &folder, &folders)
    });
    let file = file.ok_or_else(|| {
        let fix = if program.command.contains(' ') && program.args.is_empty() {
            "put the program alone in \"command\", and the rest in \"args\""
        } else {
            "install it, or give its full path"
        };
        format!("there is no program \"{}\": {fix}", program.command)
    })?;
    // `npx` looks for the `node` beside it.
    folders.extend(file.parent().map(Path::to_owned));

    let mut command = Command::new(&file);
    command.args(program.args.iter().map(|arg| expand_home(arg))).current_dir(folder);
    command.env_clear().envs(variables::inherited()).envs(program.env.iter().cloned());
    command.env("PATH", env::join_paths(folders).unwrap_or(path));
    command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
    Ok(command)
}

fn find(program: &str, start: &Path, folders: &[PathBuf]) -> Option<PathBuf> {
    let names: Vec<_> = sys::file_names(program.trim_matches('"')).iter().map(|name| expand_home(name)).collect();
    let start = [start.to_owned()];
    let folders = if program.contains(std::path::is_separator) { &start } else { folders };
    folders.iter().flat_map(|folder| names.iter().map(|name| folder.join(name))).find(|file| file.is_file())
}

/// Expands a leading `~`, since there is no shell to do it.
fn expand_home(text: &str) -> PathBuf {
    match (text.strip_prefix('~'), env::home_dir()) {
        (Some(""), Some(home)) => home,
        (Some(rest), Some(home)) if rest.starts_with(std::path::is_separator) => home.join(&rest[1..]),
        _ => text.into(),
    }
}
