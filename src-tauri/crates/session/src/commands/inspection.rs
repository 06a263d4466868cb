//! Looking into a kernel between cells, and at how cells depend on each other. Nothing here starts a kernel.

use std::{collections::HashMap, sync::Arc};

use assay_protocol::{
    Completions, Error, ErrorKind, Language, Page, Result, SessionId, SignatureHelp, Stale, Table, Variable, limits,
    params::*,
};
use assay_versions::dataflow;
use serde::de::DeserializeOwned;
use serde_json::{Value, json};

use crate::{App, kernels};

const TABLE_ROWS: u32 = 100;

pub async fn complete_code(app: &App, params: AtCursor) -> Result<Completions> {
    Ok(at_cursor(app, "complete", params).await?.unwrap_or_default())
}

pub async fn signature_help(app: &App, params: AtCursor) -> Result<SignatureHelp> {
    Ok(SignatureHelp { signature: at_cursor(app, "signature", params).await?.flatten() })
}

pub async fn list_variables(app: &App, params: ListVariables) -> Result<Page<Variable>> {
    let page = params.page()?;
    Ok(page.slice(
        query(app, &params.session_id, params.language, json!({"what": "variables"})).await?.unwrap_or_default(),
    ))
}

pub async fn preview_variable(app: &App, params: PreviewVariable) -> Result<Table> {
    let offset = params.offset.unwrap_or(0);
    let limit = params.limit.unwrap_or(TABLE_ROWS).min(limits::PAGE_ITEMS);
    let question = json!({"what": "table", "name": params.name, "offset": offset, "limit": limit});
    let table = query(app, &params.session_id, params.language, question).await?;
    table
        .ok_or_else(|| Error::not_found(format!("There is no variable {:?}, since no kernel is running.", params.name)))
}

/// Typing never waits for a cell or a save: a busy kernel has nothing to offer.
async fn at_cursor<T: DeserializeOwned>(app: &App, what: &str, params: AtCursor) -> Result<Option<T>> {
    limits::check_text("cell", &params.code)?;
    if !kernels::is_idle(&*app.live(&params.session_id)?, params.language.unwrap_or_default()) {
        return Ok(None);
    }
    let question = json!({"what": what, "code": params.code, "cursor": params.cursor});
    match query(app, &params.session_id, params.language, question).await {
        Err(error) if error.kind == ErrorKind::Busy => Ok(None),
        other => other,
    }
}

async fn query<T: DeserializeOwned>(
    app: &App,
    session_id: &SessionId,
    language: Option<Language>,
    question: Value,
) -> Result<Option<T>> {
    let Some(kernel) = kernels::running(&*app.live(session_id)?, language.unwrap_or_default()) else { return Ok(None) };
    let answer = serde_json::from_value(kernel.query(question).await?);
    answer.map(Some).map_err(|error| Error::unavailable(format!("The kernel's answer could not be read: {error}.")))
}

pub async fn list_stale(app: &App, params: ListInSession) -> Result<Page<Stale>> {
    let live = app.live(&params.session_id)?;
    let page = params.page()?;
    app.read(&params.session_id, move |store, id| {
        let outline = store.outline(id)?;
        let mut known = live.names.lock();
        let analyse = |cell: &assay_store::OutlineEntry| {
            let names =
                known.remove(&cell.cell_id).unwrap_or_else(|| Arc::new(dataflow::names(cell.language, &cell.code)));
            (cell.cell_id.clone(), names)
        };
        *known = outline.iter().map(analyse).collect::<HashMap<_, _>>();
        let place = |cell: &assay_store::OutlineEntry| dataflow::NotebookCell {
            language: cell.language,
            names: &known[&cell.cell_id],
            revision: cell.revision,
            replaced: cell.is_replacement,
        };
        let stale = dataflow::stale(&outline.iter().map(place).collect::<Vec<_>>());
        Ok(page.slice(
            stale.into_iter().map(|(at, names)| Stale { entry_id: outline[at].entry_id.clone(), names }).collect(),
        ))
    })
    .await
}
