//! The one connection to a machine: a shell here, or one through the user's own `ssh`.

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

use super::{
    Prompter,
    askpass::Questions,
    mark,
    shell::{Reply, Shell},
};
use crate::sys;

const CONNECT_TIME: Duration = Duration::from_secs(45);
const ANSWER_TIME: Duration = Duration::from_secs(600);
/// `ConnectTimeout` is not among them, since it would also count the time that the user takes at a jump host.
const OPTIONS: &[&str] =
    &["RemoteCommand=none", "ClearAllForwardings=yes", "ServerAliveInterval=30", "ServerAliveCountMax=4"];
const REFUSALS: &[&str] = &["Permission denied", "Host key verification", "uthentication fail"];

/// A command that is dropped halfway closes the connection, and the next one opens it again.
pub struct Connection {
    ssh: Option<String>,
    prompter: Arc<dyn Prompter>,
    /// Its queue is fair, so a poll gets its turn between two pieces of a transfer.
    shell: tokio::sync::Mutex<Option<Shell>>,
    /// Why the last login failed. More tries could lock the account, so there are none until `allow_login`.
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

    /// The user has asked for something that needs this machine.
    pub fn allow_login(&self) {
        self.refusal.lock().take();
    }

    pub async fn is_open(&self) -> bool {
        self.shell.lock().await.as_mut().is_some_and(|shell| !shell.has_ended())
    }

    pub async fn close(&self) {
        self.shell.lock().await.take();
    }

    /// A command that fails is an `invalid` error, which holds what it printed. Other kinds are the connection's.
    pub(super) async fn bytes(&self, script: &str, data: &[u8]) -> Result<Vec<u8>> {
        match self.run(script, data).await? {
            Reply { is_ok: true, bytes } => Ok(bytes),
            Reply { bytes, .. } => Err(Error::invalid(format!("{:.1000}", String::from_utf8_lossy(&bytes).trim()))),
        }
    }

    pub(super) async fn text(&self, script: &str) -> Result<String> {
        Ok(String::from_utf8_lossy(&self.bytes(script, &[]).await?).into_owned())
    }

    async fn run(&self, script: &str, data: &[u8]) -> Result<Reply> {
        let mut held = self.shell.lock().await;
        let open = held.take().and_then(|mut shell| (!shell.has_ended()).then_some(shell));
        let check = || self.ssh.as_ref().map_or(Ok(()), |_| self.prompter.check_online());
        check()?;
        let mut shell = match open {
            Some(shell) => shell,
            // A login can take minutes.
            None => self.open().await.and_then(|shell| check().map(|()| shell))?,
        };
        match shell.run(script, data).await {
            Ok(reply) => {
                *held = Some(shell);
                Ok(reply)
            }
            Err(error) => {
                let (name, words) = (self.ssh.as_deref().unwrap_or("the shell"), shell.last_words().await);
                Err(Error::unavailable(format!("The connection to {name} was lost: {error}. {words}").trim_end()))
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
        shell.learn(include_str!("connection.sh")).await.map_err(failed)?;
        Ok(shell)
    }

    async fn log_in(&self, alias: &str) -> Result<Shell> {
        let unstarted = |error| Error::unavailable(format!("Could not run `ssh`: {error}. Install OpenSSH's client."));
        let (mut ssh, greeting) = (command("ssh"), mark());
        let questions = Questions::of(&mut ssh).await.map_err(unstarted)?;
        ssh.args(["-T", "-x"]).args(OPTIONS.iter().flat_map(|option| ["-o", option]));
        // Every login shell reads this alike, the C shells and fish too.
        ssh.args(["--", alias, &format!("sh -c 'echo {greeting}; exec sh'")]);
        let (mut shell, has_asked) = (Shell::start(ssh).map_err(unstarted)?, AtomicBool::new(false));
        let on_question = || has_asked.store(true, Ordering::Relaxed);
        let too_long = async {
            sleep(CONNECT_TIME).await;
            if has_asked.load(Ordering::Relaxed) {
                sleep(ANSWER_TIME - CONNECT_TIME).await;
            }
        };
        let (cause, unanswered) = tokio::select! {
            greeted = shell.greeted(&greeting) => match greeted {
                Ok(()) => return Ok(shell),
                Err(_) => (None, None),
            },
            open = questions.until_declined(&*self.prompter, &on_question) => (Some("The login was cancelled."), Some(open)),
            () = too_long => (Some("No answer came in time."), None),
        };
        let words = shell.last_words().await;
        drop(unanswered);
        let message = format!("Could not connect to {alias}. {}", cause.unwrap_or(&words));
        if has_asked.load(Ordering::Relaxed) || REFUSALS.iter().any(|refusal| words.contains(refusal)) {
            let refusal = Error::denied(format!("{message} Assay will not log in again until you ask it to."));
            return Err(self.refusal.lock().insert(refusal).clone());
        }
        Err(Error::unavailable(message))
    }
}

/// Jobs inherit this environment, so it holds no more than a cell's does, apart from the way to the user's ssh agent.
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
