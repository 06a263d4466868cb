//! Gathers what the notes tell an agent, and keeps track of what it has been told.

use std::{path::Path, time::UNIX_EPOCH};

use assay_agent::{FileNote, Situation, TABLES_BYTES, Told};
use assay_protocol::{AgentId, Language, Result, TurnId};
use assay_store::{Image, NewMessage, Speaker, Store};
use assay_workspace::{AttachmentContent, Workspace, tables::TableFile};
use serde_json::json;

use crate::{app::Shared, live::SessionGuard};

const SURVEYED_FILES: usize = 2000;
const REPORTED_CELLS: usize = 8;
const GLANCED_FILES: usize = 8;
const DESCRIBED_TABLES: usize = 3;
/// A workbook cannot be read in part, and a turn must not wait for a large one.
const GLANCED_WORKBOOK_BYTES: u64 = 2 << 20;

/// Stores a note if there is news.
pub async fn brief(guard: &SessionGuard, turn_id: &TurnId) -> Result<()> {
    let (row, workspace, agent) = (guard.row()?, guard.workspace()?, guard.agent.clone());
    let generations = agent.kernels.lineages(guard);
    let look = move |shared: &Shared| {
        let (told, survey) = (told(&shared.store, &agent.agent_id)?, workspace.survey(SURVEYED_FILES));
        let files = survey.files.into_iter().map(|file| {
            let modified_ms = file.modified.duration_since(UNIX_EPOCH).map_or(0, |age| age.as_millis() as u64);
            (file.path, FileNote { size: file.size, modified_ms })
        });
        let packages = Language::ALL.into_iter().filter_map(|language| {
            let interpreter =
                shared.environments.resolve(row.env(language), language, &shared.interpreters(), &row.workspace);
            Some((language, shared.environments.packages(language, &interpreter.ok()?)))
        });
        let mut now = Situation {
            workspace: workspace.root().to_string_lossy().into_owned(),
            files: files.collect(),
            has_more_files: !survey.complete,
            user_cells: if agent.role.talks_to_user() {
                shared.store.user_cells_after(&row.id, told.revision, REPORTED_CELLS)?
            } else {
                Default::default()
            },
            generations,
            packages: packages.collect(),
            readings: shared.store.readings(&row.id)?,
            tables: Vec::new(),
        };
        now.tables = tables(shared, &workspace, &told, &now);
        let (note, now_told) = assay_agent::brief(&told, now);
        Ok((note, (now_told != told).then(|| json!(now_told))))
    };
    let store = &guard.shared.store;
    if guard.agent.role.uses_session_kernels() {
        store.deliver_kernel_notes(&guard.id, turn_id, assay_agent::note)?;
    }
    crate::jobs::tell(guard, turn_id)?;
    match guard.shared.blocking(look).await? {
        (Some(note), told) => {
            store.add_message(turn_id, &NewMessage { told, ..NewMessage::from(Speaker::Note, note) }).map(drop)
        }
        (None, Some(told)) => store.set_briefing_state(&guard.agent.agent_id, &told),
        (None, None) => Ok(()),
    }
}

/// Describes a few of the tables that the model has not heard of as they are now, corrected ones first.
fn tables(shared: &Shared, workspace: &Workspace, told: &Told, now: &Situation) -> Vec<String> {
    let is_corrected = |path: &String| told.readings.get(path) != now.readings.get(path);
    let is_new = |path: &String, note: &FileNote| told.workspace != now.workspace || told.files.get(path) != Some(note);
    let corrected = now.files.iter().filter(|(path, _)| is_corrected(path)).map(|(path, _)| (path, true));
    let new = now.files.iter().filter(|(path, note)| !is_corrected(path) && is_new(path, note));
    let new = new.filter_map(|(path, note)| Some((path, is_surely_table(path, note.size)?)));
    let glances = corrected.chain(new).take(GLANCED_FILES).filter_map(|(path, is_sure)| {
        let correction = now.readings.get(path).cloned().unwrap_or_default();
        let glance = shared.tables.glance(&TableFile { workspace, path, correction });
        (is_sure || glance.as_ref().is_ok_and(|preview| preview.table.columns.len() > 1)).then_some((path, glance))
    });
    let glances: Vec<_> = glances.take(DESCRIBED_TABLES).collect();
    let (mut room, mut described) = (TABLES_BYTES, Vec::new());
    for (done, (path, glance)) in glances.iter().enumerate() {
        let share = (room / (glances.len() - done)).saturating_sub(path.len() + 12);
        let text = match glance {
            Ok(preview) => format!("Table {path:?}: {}", preview.describe(share)),
            Err(error) => error.message.clone(),
        };
        if let Some(left) = room.checked_sub(text.len()) {
            room = left;
            described.push(text);
        }
    }
    described
}

/// By its name: `None` if it is not worth a look, and false if it may as well be prose.
fn is_surely_table(path: &str, size: u64) -> Option<bool> {
    match Path::new(path.to_lowercase().trim_end_matches(".gz")).extension()?.to_str()? {
        "csv" | "tsv" | "tab" | "jsonl" | "ndjson" | "parquet" => Some(true),
        "xlsx" | "xlsm" | "xlsb" | "xls" | "ods" => (size <= GLANCED_WORKBOOK_BYTES).then_some(true),
        "txt" | "dat" => Some(false),
        _ => None,
    }
}

/// Stores each file that the message names with `@`, as it is now.
pub async fn attach(guard: &SessionGuard, turn_id: &TurnId, text: &str) -> Result<()> {
    let (workspace, text) = (guard.workspace()?, text.to_owned());
    let files = guard.shared.blocking(move |_| Ok(workspace.attachments(&text))).await?;
    let share = *guard.agent.output_bytes.lock() / files.len().max(1);
    for file in files {
        let version = file.sha256.map(|sha256| format!(", SHA-256 {sha256:.12}")).unwrap_or_default();
        let title = format!("The user attached {:?} ({} bytes{version}).", file.path, file.size);
        let (text, images) = match file.content {
            AttachmentContent::Text(text) => (format!("{title}\n{}", assay_agent::ends(&text, share)), Vec::new()),
            AttachmentContent::Image { media_type, base64 } => (title, vec![Image { media_type, base64 }]),
            AttachmentContent::Opaque => (format!("{title} Open it in a cell."), Vec::new()),
        };
        guard.shared.store.add_message(
            turn_id,
            &NewMessage { images, ..NewMessage::from(Speaker::Note, assay_agent::note(&text)) },
        )?;
    }
    Ok(())
}

pub fn amend(guard: &SessionGuard, change: impl FnOnce(&mut Told)) -> Result<()> {
    let (store, agent_id) = (&guard.shared.store, &guard.agent.agent_id);
    let before = told(store, agent_id)?;
    let mut after = before.clone();
    change(&mut after);
    if after == before { Ok(()) } else { store.set_briefing_state(agent_id, &json!(after)) }
}

pub fn told(store: &Store, agent_id: &AgentId) -> Result<Told> {
    Ok(store.briefing_state(agent_id)?.and_then(|told| serde_json::from_value(told).ok()).unwrap_or_default())
}
