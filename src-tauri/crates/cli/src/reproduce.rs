//! `assay reproduce`: replays the cells that made a file, or exports them.

use std::path::{self, PathBuf};

use assay_protocol::{
    Api, Error, Event, EventKind, Result, SessionId, Verdict,
    params::{ExportSlice, OnVersion},
};
use serde_json::json;

use crate::{
    cell_options::{CellOptions, Work},
    lifetime,
    terminal::{self, err, out, printable},
};

#[derive(clap::Args)]
pub struct Options {
    /// A file that a cell wrote; with --session, its path from the top of the workspace
    file: String,
    /// By default, the session that last wrote the file
    #[arg(long, value_name = "ID")]
    session: Option<SessionId>,
    /// An earlier version of the file
    #[arg(long, value_name = "NUMBER")]
    file_version: Option<u32>,
    /// Write the cells and their inputs to a new folder, as a script, instead of replaying them
    #[arg(long, value_name = "DIR")]
    export: Option<PathBuf>,
    /// Do not ask before a long replay
    #[arg(long)]
    long: bool,
    /// Print the whole record as JSON
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    cells: CellOptions,
}

pub async fn reproduce(options: Options) -> Result<bool> {
    let app = options.cells.open_app(Work::Replay { allows_long: options.long }, show_progress)?;
    terminal::warn_of_damage(&app);
    let (record, lines, succeeded) = lifetime::run_then_shut_down(&app, async {
        let (session_id, path) = match &options.session {
            Some(id) => (id.clone(), options.file.clone()),
            None => app.session_that_wrote(options.file.as_ref())?,
        };
        let version = options.file_version;
        if let Some(to) = &options.export {
            let to =
                path::absolute(to).map_err(|error| Error::invalid(format!("--export needs a folder: {error}.")))?;
            let to = to.to_string_lossy().into_owned();
            let exported = app.export_slice(ExportSlice { session_id, path, version, to }).await?;
            return Ok((json!(exported), [vec![exported.path], exported.notes].concat(), true));
        }
        let reproduction = app.reproduce(OnVersion { session_id, path, version }).await?;
        let record = json!(reproduction);
        let verdict = record["verdict"].as_str().unwrap_or_default().to_owned();
        let lines = [verdict].into_iter().chain(reproduction.notes).chain(reproduction.diff).collect();
        Ok((record, lines, matches!(reproduction.verdict, Verdict::Identical | Verdict::Close)))
    })
    .await?;
    let text = if options.json { record.to_string() } else { printable(&lines.join("\n").replace("\r\n", "\n")) };
    out(&format!("{}\n", text.trim_end()));
    Ok(succeeded)
}

fn show_progress(event: Event) {
    match event.kind {
        EventKind::ReproduceProgress { done_cells: 0, total_cells, expected_ms, .. } => {
            err(&format!("Cells to replay: {total_cells}. They took {} s.\n", expected_ms.div_ceil(1000)));
        }
        EventKind::ReproduceProgress { done_cells, total_cells, .. } => err(&format!("[{done_cells}/{total_cells}]\n")),
        _ => {}
    }
}
