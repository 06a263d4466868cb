//! `assay run`: one turn.

use std::path::PathBuf;

use assay_protocol::{
    Api, Error, Event, EventKind, Result, Role, Session, SessionId, StepStatus, TurnStatus,
    params::{AddFiles, CreateSession, InSession, RunMessage, SetWorkspace},
};
use assay_session::App;
use serde_json::json;

use crate::{
    attendant,
    terminal::{self, err, out},
};

#[derive(clap::Args)]
pub struct Options {
    /// The question
    prompt: String,
    /// A file or folder to copy into the workspace first; can be repeated
    #[arg(long, value_name = "PATH")]
    file: Vec<PathBuf>,
    /// An existing folder to work in, in place
    #[arg(long, value_name = "DIR")]
    workspace: Option<String>,
    /// Go on in this session instead of a new one
    #[arg(long, value_name = "ID")]
    session: Option<SessionId>,
    /// Print the Turn record, with its session_id, instead of the answer
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    attendance: attendant::Attendance,
}

pub async fn run(options: Options) -> Result<bool> {
    let app = attendant::open(&options.attendance, false, show_progress)?;
    let (session_id, turn) = terminal::until_done(&app, async {
        let session_id = prepare(&app, &options).await?.session_id;
        err(&format!("Session {session_id}\n"));
        let message =
            RunMessage { session_id: session_id.clone(), text: options.prompt.clone(), plan: None, max_turns: None };
        Ok((session_id, app.run_message(message).await?))
    })
    .await?;
    if options.json {
        let mut record = json!(turn);
        record["session_id"] = session_id.as_str().into();
        out(&format!("{record}\n"));
    } else if let Some(answer) = &turn.answer {
        out(&format!("{answer}\n"));
    }
    if turn.status != TurnStatus::Completed {
        err(&format!("{}\n", turn.error.as_deref().unwrap_or("The turn was cancelled.")));
    }
    Ok(turn.status == TurnStatus::Completed)
}

async fn prepare(app: &App, options: &Options) -> Result<Session> {
    // Checked first, so that a slip of the keyboard leaves no empty session behind.
    if options.prompt.trim().is_empty() {
        return Err(Error::invalid("The prompt is empty. Type a question."));
    }
    let absolute = |path: &PathBuf| {
        let found = path.metadata().and_then(|_| std::path::absolute(path));
        let found = found.map_err(|error| Error::invalid(format!("Could not add \"{}\": {error}.", path.display())))?;
        Ok(found.to_string_lossy().into_owned())
    };
    let paths = options.file.iter().map(absolute).collect::<Result<Vec<_>>>()?;
    let session = match (options.session.clone(), options.workspace.clone()) {
        (Some(session_id), Some(path)) => app.set_workspace(SetWorkspace { session_id, path }).await?,
        (Some(session_id), None) => app.get_session(InSession { session_id }).await?,
        (None, workspace) => {
            let name = assay_session::opening(&options.prompt);
            app.create_session(CreateSession { name, workspace, project_id: None }).await?
        }
    };
    if !paths.is_empty() {
        app.add_files(AddFiles { session_id: session.session_id.clone(), paths, always_copy: None }).await?;
    }
    Ok(session)
}

fn show_progress(event: Event) {
    match event.kind {
        EventKind::TextChunk { chunk } | EventKind::NotebookCellChunk { chunk, .. } => err(&chunk),
        EventKind::MessageStored { message } if message.role == Role::Assistant && !message.content.is_empty() => {
            err("\n")
        }
        EventKind::ModelRetry { wait_ms, cause, .. } => {
            err(&format!("\n[trying again in {} s] {cause}\n", wait_ms.div_ceil(1000)))
        }
        EventKind::Step { tool, status: StepStatus::Started, .. } => err(&format!("[{tool}]\n")),
        EventKind::Step { tool, status: StepStatus::Error, .. } => err(&format!("[{tool} failed]\n")),
        EventKind::Compacting => err("[summarising earlier steps]\n"),
        EventKind::NotebookCellStart { state_revision, .. } => err(&format!("[cell {state_revision}]\n")),
        EventKind::NotebookCellOutput { output, .. } => err(&terminal::output_text(&output)),
        _ => {}
    }
}
