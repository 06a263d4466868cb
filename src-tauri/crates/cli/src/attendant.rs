//! Answers what a run asks: from the terminal if there is one. Without one, permission is denied and cells time out.

use std::{
    io::{self, IsTerminal},
    path::PathBuf,
    sync::mpsc,
    thread,
    time::Duration,
};

use assay_protocol::{
    Event, EventKind, InputRequest, JobProposal, LoginKind, LoginPrompt, PermissionKind, PermissionRequest, Result,
};
use assay_session::{App, AppOptions};
use serde_json::{Value, json};
use tokio::runtime::Handle;

use crate::terminal::err;

const UNATTENDED_CELL_S: u32 = 6 * 3600;

#[derive(clap::Args)]
pub struct Attendance {
    /// Interrupt a cell after this long; 0 means never. By default never in a terminal, else after six hours
    #[arg(long, value_name = "SECONDS")]
    cell_timeout: Option<u32>,
    #[arg(skip)]
    pub allows_long_replay: bool,
    /// A folder outside the workspace that cells may read without asking; can be repeated
    #[arg(long = "allow-read", value_name = "DIR", value_parser = existing_folder)]
    readable: Vec<PathBuf>,
}

fn existing_folder(path: &str) -> io::Result<PathBuf> {
    let folder = std::fs::canonicalize(path)?;
    if folder.is_dir() { Ok(folder) } else { Err(io::ErrorKind::NotADirectory.into()) }
}

/// `show` gets every event that is not a question. `is_own_file` says that the code is a file which the user named.
pub fn open(options: &Attendance, is_own_file: bool, show: fn(Event)) -> Result<App> {
    let is_attended = io::stdin().is_terminal() && io::stderr().is_terminal();
    let seconds = options.cell_timeout.unwrap_or(if is_attended { 0 } else { UNATTENDED_CELL_S });
    let cell_limit = (seconds > 0).then(|| Duration::from_secs(seconds.into()));
    let app_options = AppOptions {
        whole_output: is_own_file,
        cell_limit,
        is_one_off: is_own_file,
        reads_everything: is_own_file,
        readable: options.readable.clone(),
    };
    let (questions, asked) = mpsc::channel();
    let app = App::open_with(app_options, move |event| match event.kind {
        EventKind::AwaitPermission(_) | EventKind::InputRequest(_) => drop(questions.send(event)),
        EventKind::LoginPrompt(LoginPrompt { kind: LoginKind::Notice, prompt, .. }) => {
            err(&(printable(&prompt) + "\n"))
        }
        EventKind::LoginPrompt(_) => drop(questions.send(event)),
        EventKind::EnvProgress { line, .. } => err(&format!("{line}\n")),
        EventKind::NotebookCellLong { elapsed_s, .. } => {
            err(&format!("[the cell has run for {} minutes]\n", elapsed_s / 60))
        }
        _ => show(event),
    })?;
    let (answering, runtime) = (app.clone(), Handle::current());
    let allows_long_replay = options.allows_long_replay;
    thread::spawn(move || {
        for Event { scope, kind, .. } in asked {
            let (method, params) = match kind {
                EventKind::AwaitPermission(request) if allows_long_replay && request.kind == PermissionKind::Replay => {
                    ("answer_permission", json!({"request_id": request.request_id, "allow": true}))
                }
                EventKind::AwaitPermission(request) => ("answer_permission", permission(&request, is_attended)),
                EventKind::InputRequest(request) => match line(&request, is_attended) {
                    Some(text) => (
                        "answer_input",
                        json!({"session_id": scope.session_id, "request_id": request.request_id, "text": text}),
                    ),
                    None => {
                        err("[the cell asked for input, and stdin has ended]\n");
                        ("interrupt", json!({"session_id": scope.session_id, "cell_id": request.cell_id}))
                    }
                },
                EventKind::LoginPrompt(asked) => {
                    ("answer_login", json!({"request_id": asked.request_id, "text": login(&asked, is_attended)}))
                }
                _ => continue,
            };
            // The question may have been withdrawn in the meantime.
            let _ = runtime.block_on(async { answering.submit(method.to_owned(), params).await });
        }
    });
    Ok(app)
}

fn permission(request: &PermissionRequest, is_attended: bool) -> Value {
    let what = printable(&assay_session::in_words(request.kind, &request.target));
    let allow = is_attended && {
        let detail = request.detail.as_deref().map(printable).unwrap_or_default();
        let job = request.job.as_ref().map(|job| printable(&proposal(job))).unwrap_or_default();
        err(&format!("{job}{detail}\nAllow {what}? [y/N] "));
        read_line().is_some_and(|answer| matches!(&*answer.trim().to_lowercase(), "y" | "yes"))
    };
    if !is_attended {
        let fix = if request.kind == PermissionKind::Read { ". `--allow-read DIR` allows it" } else { "" };
        err(&format!("[denied, since there is no terminal to ask in: {what}{fix}]\n"));
    }
    json!({"request_id": request.request_id, "allow": allow})
}

fn proposal(job: &JobProposal) -> String {
    let resources = json!(job.resources);
    let set = resources.as_object().into_iter().flatten().filter(|(_, value)| !value.is_null());
    let resources: String = set.map(|(name, value)| format!("{name}: {value}\n")).collect();
    format!("\n{}\n\n{resources}inputs: {:?}\noutputs: {:?}\n", job.script, job.inputs, job.outputs)
}

fn login(asked: &LoginPrompt, is_attended: bool) -> Option<String> {
    if !is_attended {
        err(&format!("[not logged in to {}, since there is no terminal to ask in]\n", printable(&asked.compute)));
        return None;
    }
    err(&printable(&format!("\n[{}] {} ", asked.compute, asked.prompt)));
    match asked.kind {
        LoginKind::Secret => rpassword::read_password().ok(),
        _ => read_line().filter(|it| matches!(&*it.trim().to_lowercase(), "y" | "yes")).map(|_| "yes".to_owned()),
    }
}

/// What the user is asked about must not be able to redraw the question.
pub fn printable(text: &str) -> String {
    text.chars().map(|c| if c.is_control() && !matches!(c, '\n' | '\t') { '\u{fffd}' } else { c }).collect()
}

fn line(request: &InputRequest, is_attended: bool) -> Option<String> {
    if is_attended {
        err(&request.prompt);
    }
    if is_attended && request.password { rpassword::read_password().ok() } else { read_line() }
}

fn read_line() -> Option<String> {
    io::stdin().lines().next()?.ok()
}
