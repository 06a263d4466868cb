//! The connection to a machine that runs jobs: a local shell, or one through the user's own `ssh`.

use std::{
    env,
    sync::{
        Arc,
        atomic::{AtomicBool, Ordering},
    },
    time::Duration,
};

use assay_protocol::{Error, Result};
use parking_lot::Mutex;
use tokio::{process::Command, time::sleep};

use crate::sys;
use crate::{
    Prompter,
    askpass::AskpassServer,
    new_marker,
    shell::{Reply, Shell},
};

const CONNECT_TIMEOUT: Duration = Duration::from_secs(45);
const ANSWER_TIMEOUT: Duration = Duration::from_secs(600);
/// Options for `ssh`. `ConnectTimeout` is not among them, because it would also count the time that the user takes to
/// log in to a jump host.
const OPTIONS: &[&str] =
    &["RemoteCommand=none", "ClearAllForwardings=yes", "ServerAliveInterval=30", "ServerAliveCountMax=4"];
const REFUSAL_MESSAGES: &[&str] = &["Permission denied", "Host key verification", "uthentication fail"];

/// Runs one command at a time. Dropping a command's future closes the connection, and the next command opens it again.
pub struct Connection {
    ssh: Option<String>,
    prompter: Arc<dyn Prompter>,
    /// The lock is fair, so a poll gets its turn between two pieces of a transfer.
    shell: tokio::sync::Mutex<Option<Shell>>,
    /// Why the last login failed. More attempts could lock the account, so none is made until `allow_login` is called.
    refusal: Mutex<Option<Error>>,
}

impl Connection {
    /// It connects at the first command. This program's `main` must call `run_askpass_if_asked`.
    pub fn new(ssh: Option<String>, prompter: Arc<dyn Prompter>) -> Self {
        Self { ssh, prompter, shell: Default::default(), refusal: Mutex::default() }
    }

    pub fn is_refused(&self) -> bool {
        self.refusal.lock().is_some()
    }

    /// Allows another login after a refused one. Call it when the user has asked for something that needs this machine.
    pub fn allow_login(&self) {
        self.refusal.lock().take();
    }

    pub async fn is_open(&self) -> bool {
        self.shell.lock().await.as_mut().is_some_and(|shell| !shell.has_ended())
    }

    pub async fn close(&self) {
        self.shell.lock().await.take();
    }

    /// Runs a script and returns its output. If the script fails, the error is `invalid` and holds that output. Other
    /// kinds of error come from the connection.
    pub(super) async fn run_for_bytes(&self, script: &str, data: &[u8]) -> Result<Vec<u8>> {
        match self.run(script, data).await? {
            Reply { is_ok: true, bytes } => Ok(bytes),
            Reply { bytes, .. } => Err(Error::invalid(format!("{:.1000}", String::from_utf8_lossy(&bytes).trim()))),
        }
    }

    pub(super) async fn run_for_text(&self, script: &str) -> Result<String> {
        Ok(String::from_utf8_lossy(&self.run_for_bytes(script, &[]).await?).into_owned())
    }

    async fn run(&self, script: &str, data: &[u8]) -> Result<Reply> {
        let mut held = self.shell.lock().await;
        let open = held.take().and_then(|mut shell| (!shell.has_ended()).then_some(shell));
        let check = || self.ssh.as_ref().map_or(Ok(()), |_| self.prompter.check_online());
        check()?;
        let mut shell = match open {
            Some(shell) => shell,
            // The check is repeated, because a login can take minutes.
            None => self.open().await.and_then(|shell| check().map(|()| shell))?,
        };
        match shell.run(script, data).await {
            Ok(reply) => {
                *held = Some(shell);
                Ok(reply)
            }
            Err(error) => {
                tracing::warn!(%error, is_ssh = self.ssh.is_some(), "lost the shell that runs jobs");
                let name = self.ssh.as_deref().unwrap_or("the shell");
                let stderr = shell.kill_and_read_stderr().await;
                Err(Error::unavailable(format!("The connection to {name} was lost: {error}. {stderr}").trim_end()))
            }
        }
    }

    async fn open(&self) -> Result<Shell> {
        if let Some(refusal) = self.refusal.lock().clone() {
            return Err(refusal);
        }
        let failed = |error| Error::unavailable(format!("Could not start a shell: {error}."));
        let mut shell = match &self.ssh {
            Some(alias) => self.log_in(alias).await?,
            None => Shell::start(command(sys::own_shell().map_err(Error::unavailable)?)).map_err(failed)?,
        };
        shell.load_script(include_str!("connection.sh")).await.map_err(failed)?;
        Ok(shell)
    }

    async fn log_in(&self, alias: &str) -> Result<Shell> {
        let start_failed =
            |error| Error::unavailable(format!("Could not run `ssh`: {error}. Install OpenSSH's client."));
        let mut ssh = command("ssh");
        let greeting = new_marker();
        let askpass = AskpassServer::attach(&mut ssh).await.map_err(start_failed)?;
        ssh.args(["-T", "-x"]).args(OPTIONS.iter().flat_map(|option| ["-o", option]));
        // Every login shell reads this alike, the C shells and fish too.
        ssh.args(["--", alias, &format!("sh -c 'echo {greeting}; exec sh'")]);
        let mut shell = Shell::start(ssh).map_err(start_failed)?;
        let has_asked = AtomicBool::new(false);
        let on_question = || has_asked.store(true, Ordering::Relaxed);
        let timed_out = async {
            sleep(CONNECT_TIMEOUT).await;
            if has_asked.load(Ordering::Relaxed) {
                sleep(ANSWER_TIMEOUT - CONNECT_TIMEOUT).await;
            }
        };
        let (cause, unanswered) = tokio::select! {
            wait_for_greeting = shell.wait_for_greeting(&greeting) => match wait_for_greeting {
                Ok(()) => {
                    tracing::info!(alias, "logged in over ssh");
                    return Ok(shell);
                }
                Err(_) => (None, None),
            },
            open = askpass.until_declined(&*self.prompter, &on_question) => (Some("The login was cancelled."), Some(open)),
            () = timed_out => (Some("No answer came in time."), None),
        };
        let stderr = shell.kill_and_read_stderr().await;
        drop(unanswered);
        tracing::warn!(alias, ?cause, has_asked = has_asked.load(Ordering::Relaxed), "ssh could not log in");
        let message = format!("Could not connect to {alias}. {}", cause.unwrap_or(&stderr));
        if has_asked.load(Ordering::Relaxed) || REFUSAL_MESSAGES.iter().any(|refusal| stderr.contains(refusal)) {
            let refusal = Error::denied(format!("{message} Assay will not log in again until you ask it to."));
            return Err(self.refusal.lock().insert(refusal).clone());
        }
        Err(Error::unavailable(message))
    }
}

/// Jobs inherit this command's environment, so it holds no more than a cell's does, apart from the path of the user's
/// ssh agent.
fn command(program: &str) -> Command {
    const AGENT: &str = "SSH_AUTH_SOCK";
    let mut command = Command::new(program);
    command
        .env_clear()
        .envs(assay_sandbox::clean_variables(env::vars_os()))
        .envs(env::var_os(AGENT).map(|it| (AGENT, it)));
    command.current_dir(env::home_dir().filter(|home| home.is_dir()).unwrap_or_else(env::temp_dir));
    command
}
