//! Passes the questions of `ssh` to the app. `ssh` starts Assay's own program as its askpass helper, and that connects
//! back to the app over loopback.

use std::{
    env,
    io::{self, BufRead, Write},
    net::{Ipv4Addr, TcpStream as PlainStream},
    path::PathBuf,
    process,
    sync::OnceLock,
};

use assay_protocol::{LoginKind, Result, params::Secret};
use async_trait::async_trait;
use futures_util::{StreamExt, stream::FuturesUnordered};
use tokio::{
    io::{AsyncBufReadExt, AsyncReadExt, AsyncWriteExt, BufReader},
    net::{TcpListener, TcpStream},
    process::Command,
};

/// The variable that holds the app's port, and a token without which no other program can put a question to the user.
const ADDRESS_VARIABLE: &str = "ASSAY_ASKPASS";
const QUESTION_BYTES: u64 = 16 << 10;

/// This program's path, read at the start, because Linux reports another once an upgrade has replaced the file.
static PROGRAM: OnceLock<PathBuf> = OnceLock::new();

/// What an `ssh` connection needs from the app and its user.
#[async_trait]
pub trait Prompter: Send + Sync {
    /// Called before every command. An error closes the connection, even in the middle of a transfer.
    fn check_online(&self) -> Result<()>;
    /// Asks the user. `None` cancels the login. Dropping the future withdraws the question.
    async fn ask(&self, kind: LoginKind, prompt: String) -> Option<Secret>;
}

/// Ends the process if `ssh` started it to ask a question. Otherwise registers this program as the one to start.
pub fn run_askpass_if_asked() {
    if let Ok(program) = env::current_exe() {
        let _ = PROGRAM.set(program);
    }
    let (Ok(address), Some(prompt)) = (env::var(ADDRESS_VARIABLE), env::args_os().nth(1)) else { return };
    process::exit(i32::from(relay(&address, &prompt.to_string_lossy()).is_err()));
}

fn relay(address: &str, prompt: &str) -> io::Result<()> {
    let (port, token) = address.split_once(' ').ok_or(io::ErrorKind::InvalidInput)?;
    let kind = match env::var("SSH_ASKPASS_PROMPT").as_deref() {
        Ok("none") => LoginKind::Notice,
        Ok("confirm") => LoginKind::Confirm,
        _ if prompt.contains("(yes/no") => LoginKind::Confirm,
        _ => LoginKind::Secret,
    };
    let mut stream = PlainStream::connect((Ipv4Addr::LOCALHOST, port.parse().map_err(io::Error::other)?))?;
    writeln!(stream, "{}", serde_json::json!([token, kind, prompt]))?;
    let mut answer = String::new();
    if io::BufReader::new(stream).read_line(&mut answer)? == 0 {
        return Err(io::ErrorKind::UnexpectedEof.into());
    }
    io::stdout().write_all(answer.as_bytes()).and_then(|()| io::stdout().flush())
}

/// Receives the questions of one login.
pub(super) struct AskpassServer {
    listener: TcpListener,
    token: String,
}

impl AskpassServer {
    pub async fn attach(ssh: &mut Command) -> io::Result<Self> {
        let program = PROGRAM.get().ok_or_else(|| io::Error::other("Assay cannot find its own program"))?;
        let listener = TcpListener::bind((Ipv4Addr::LOCALHOST, 0)).await?;
        let token = crate::new_marker();
        ssh.env(ADDRESS_VARIABLE, format!("{} {token}", listener.local_addr()?.port()));
        ssh.env("SSH_ASKPASS", program).env("SSH_ASKPASS_REQUIRE", "force");
        if env::var_os("DISPLAY").is_none() {
            // Before 8.4, OpenSSH asks a program only if there is a display.
            ssh.env("DISPLAY", "none");
        }
        Ok(Self { listener, token })
    }

    /// Returns when the user declines. The question is left open until `ssh` has been ended, since `ssh` would take a
    /// refusal for an empty password, and the server would count that as a failed login.
    pub async fn until_declined(&self, prompter: &dyn Prompter, on_question: &(dyn Fn() + Sync)) -> TcpStream {
        let mut open = FuturesUnordered::new();
        loop {
            tokio::select! {
                Ok((stream, _)) = self.listener.accept() => open.push(self.answer(stream, prompter, on_question)),
                Some(declined) = open.next() => if let Some(stream) = declined { return stream },
                else => std::future::pending().await,
            }
        }
    }

    /// Answers one question. Returns the stream, still open, if the user declines.
    async fn answer(
        &self,
        mut stream: TcpStream,
        prompter: &dyn Prompter,
        on_question: &(dyn Fn() + Sync),
    ) -> Option<TcpStream> {
        let mut line = String::new();
        BufReader::new((&mut stream).take(QUESTION_BYTES)).read_line(&mut line).await.ok()?;
        let (token, kind, prompt): (String, LoginKind, String) = serde_json::from_str(&line).ok()?;
        if token != self.token {
            tracing::warn!("ignored a login question that came with the wrong token");
            return None;
        }
        on_question();
        let answer = tokio::select! {
            answer = prompter.ask(kind, prompt.trim().to_owned()) => answer,
            _ = stream.read_u8() => return None,
        };
        let Some(answer) = answer else { return Some(stream) };
        let _ = stream.write_all(format!("{}\n", answer.expose()).as_bytes()).await;
        None
    }
}
