//! Imports a package. Nothing in it is trusted.

use std::{
    collections::BTreeMap,
    fmt::Display,
    fs::{self, File},
    io::{self, BufRead, BufReader, Read, Seek},
    path::{Path, PathBuf},
};

use assay_protocol::{Error, ErrorKind, ProjectId, Result, SessionId, json, limits::MIB};
use assay_store::{
    SessionRow, Store,
    transfer::{Field, Ids, PendingSession, Row, Rows, is_sha256},
};
use zip::ZipArchive;

use super::{
    BLOBS, FORMAT, HISTORY, MANIFEST, MANIFEST_BYTES, MAX_FILES, MAX_ROWS, Manifest, OUTPUTS, ROW_BYTES, TOTAL_BYTES,
    WORKSPACE, check, copy, names, portable,
};

/// The space that must stay free on the disk.
const SPARE_BYTES: u64 = 256 * MIB as u64;
const BLOCK_BYTES: u64 = 4096;
const MAX_COLUMNS: usize = 100;

type Zip = ZipArchive<BufReader<File>>;

pub fn import_session(store: &Store, path: &Path, project_id: &ProjectId) -> Result<SessionRow> {
    let id = import(store, path, project_id).map_err(|Error { kind, message }| {
        let path = path.display().to_string();
        Error { kind, message: format!("Could not import \"{path:.500}\": {}.", message.trim_end_matches('.')) }
    })?;
    store.session(&id)
}

fn import(store: &Store, path: &Path, project_id: &ProjectId) -> Result<SessionId> {
    let (mut zip, manifest) = open(path)?;
    let arrival = store.begin_pending_session()?;
    // The history needs room several times: it is also inserted into a trial store, and passes through this store's
    // journal.
    let history_size = manifest.files.get(HISTORY).ok_or_else(|| damaged("it has no history"))?.size;
    check_free_space(&arrival, manifest.size() + 4 * history_size + manifest.files.len() as u64 * BLOCK_BYTES)?;
    let history = arrival.scratch().join(HISTORY);
    unpack(&mut zip, &manifest, HISTORY, &history)?;
    let mut rows = read_rows(&history)?;
    portable::strip(&mut rows);
    check::values(&rows).map_err(damaged)?;
    portable::rename_paths(&mut rows, |path| Some(names::neutralized(path)));
    crate::replay::resolve_package_placeholder(&mut rows, &store.layout().workspace(arrival.session_id()));
    for cell in rows.get_mut("cells").into_iter().flatten() {
        let name = format!("{OUTPUTS}{}.txt", cell.get("id").and_then(Field::text).unwrap_or_default());
        cell.insert("has_full_output".to_owned(), Field::Integer(manifest.files.contains_key(&name).into()));
    }
    check::by_trial_import(store, &arrival, &rows).map_err(|error| match error.kind {
        ErrorKind::Limit => error,
        _ => damaged(error.message.trim_end_matches('.')),
    })?;

    let workspace = store.layout().workspace(arrival.session_id());
    fs::create_dir_all(&workspace).map_err(not_written)?;
    let mut by_hash = BTreeMap::from([(&manifest.files[HISTORY].sha256, history)]);
    let mut outputs = Vec::new();
    for (name, content) in manifest.files.iter().filter(|(name, _)| *name != HISTORY) {
        let target = if let Some(path) = name.strip_prefix(WORKSPACE) {
            workspace.join(names::neutralized(path))
        } else if name.strip_prefix(BLOBS) == Some(&content.sha256) {
            arrival.blobs().join(&content.sha256)
        } else if let Some(cell_id) = name.strip_prefix(OUTPUTS).and_then(|name| name.strip_suffix(".txt")) {
            outputs.push((cell_id, arrival.scratch().join(name)));
            arrival.scratch().join(name)
        } else {
            return Err(damaged(format!("{name:?} has no place in a package")));
        };
        unpack(&mut zip, &manifest, name, &target)?;
        by_hash.insert(&content.sha256, target);
    }
    for sha256 in store.blob_files(&rows)?.into_keys() {
        let source = by_hash.get(&sha256).ok_or_else(|| damaged("a version of a file is missing"))?;
        let waiting = arrival.blobs().join(&sha256);
        if !waiting.exists() {
            check_free_space(&arrival, fs::metadata(source).map_err(not_written)?.len())?;
            fs::copy(source, waiting).map_err(not_written)?;
        }
    }
    let move_output = |ids: &Ids, (cell_id, file): &(&str, PathBuf)| {
        let Some(cell_id) = ids.get(*cell_id) else { return Ok(()) };
        let target = store.layout().full_output(arrival.session_id(), &cell_id.as_str().into());
        target.parent().map(fs::create_dir_all).transpose()?;
        fs::rename(file, target)
    };
    store.insert_rows(&arrival, project_id, &rows, |ids| {
        outputs.iter().try_for_each(|output| move_output(ids, output))
    })?;
    Ok(arrival.session_id().to_owned())
}

fn open(path: &Path) -> Result<(Zip, Manifest)> {
    let unreadable = |error: io::Error| match error.kind() {
        io::ErrorKind::NotFound => Error::not_found("there is no such file. Check the path"),
        io::ErrorKind::PermissionDenied => Error::denied("permission was denied. Check who may use it"),
        _ => Error::unavailable(error.to_string()),
    };
    let found = fs::metadata(path).map_err(unreadable)?;
    if !found.is_file() {
        return Err(Error::invalid("it is not a file. Choose an .assay file"));
    }
    if found.len() > TOTAL_BYTES + (1 << 30) {
        return Err(Error::limit(format!("it is larger than {} GiB", TOTAL_BYTES >> 30)));
    }
    let not_a_package = |_| Error::invalid("it is not a session package, or was cut short. Copy or download it again");
    let mut zip = ZipArchive::new(BufReader::new(File::open(path).map_err(unreadable)?)).map_err(not_a_package)?;
    if zip.len() > MAX_FILES + 1 {
        return Err(Error::limit(format!("it has more than {MAX_FILES} files")));
    }
    let mut json = Vec::new();
    zip.by_name(MANIFEST).map_err(not_a_package)?.take(MANIFEST_BYTES).read_to_end(&mut json).map_err(damaged)?;

    #[derive(serde::Deserialize)]
    struct Version {
        format: u64,
    }
    let Version { format } = serde_json::from_slice(&json).map_err(damaged)?;
    if format > FORMAT {
        return Err(Error::invalid(format!(
            "it has format {format}, and this Assay reads up to {FORMAT}. Update Assay"
        )));
    }
    let manifest: Manifest = serde_json::from_slice(&json).map_err(damaged)?;
    if let Some(cause) = manifest.exceeded_limit() {
        return Err(Error::limit(format!("{cause}. Ask for a smaller package")));
    }
    for (name, content) in &manifest.files {
        if !names::is_safe(name.strip_prefix(WORKSPACE).unwrap_or(name)) || !is_sha256(&content.sha256) {
            return Err(damaged(format!("the entry {:?} is not allowed", format!("{name:.200}"))));
        }
    }
    Ok((zip, manifest))
}

/// Unpacks an entry, always as a new regular file that is not executable, whatever the entry claims to be.
fn unpack(zip: &mut Zip, manifest: &Manifest, name: &str, target: &Path) -> Result<()> {
    let expected = &manifest.files[name];
    let bad = |cause: &str| damaged(format!("{name:?} {cause}"));
    let entry = zip.by_name(name).map_err(|_| bad("is missing, or cannot be unpacked"))?;
    if entry.is_symlink() {
        return Err(bad("is a link"));
    }
    let made = target.parent().map(fs::create_dir_all).transpose().and_then(|_| File::create_new(target));
    let file = made.map_err(|error| match error.kind() {
        io::ErrorKind::AlreadyExists | io::ErrorKind::NotADirectory => Error::invalid(format!(
            "on this disk, {name:?} has the same name as another file. Ask for it to be renamed"
        )),
        _ => not_written(error),
    })?;
    match copy(entry.take(expected.size + 1), file) {
        Ok(content) if content == *expected => Ok(()),
        Err(error) if error.raw_os_error().is_some() => Err(not_written(error)),
        _ => Err(bad("is not what was exported")),
    }
}

fn read_rows(history: &Path) -> Result<Rows> {
    let mut file = BufReader::new(File::open(history).map_err(not_written)?);
    // Count the lines first, since a parsed row takes far more memory than a short line.
    let too_many = || Error::limit(format!("its history has more than {MAX_ROWS} rows"));
    let mut count = 0;
    while file.skip_until(b'\n').map_err(not_written)? > 0 {
        count += 1;
        if count > MAX_ROWS {
            return Err(too_many());
        }
    }
    file.rewind().map_err(not_written)?;
    let mut rows = Rows::new();
    let mut line = Vec::new();
    for number in 1..=MAX_ROWS + 1 {
        line.clear();
        match (&mut file).take(ROW_BYTES + 1).read_until(b'\n', &mut line).map_err(not_written)? as u64 {
            0 => return Ok(rows),
            size if size > ROW_BYTES => {
                return Err(Error::limit(format!("a row is larger than {} MiB", ROW_BYTES >> 20)));
            }
            _ => {}
        }
        let not_a_row = || damaged(format!("line {number} of its history is not a row"));
        if json::has_more_values_than(&line, MAX_COLUMNS) {
            return Err(not_a_row());
        }
        let (table, row) = serde_json::from_slice::<(String, Row)>(&line).map_err(|_| not_a_row())?;
        check::json_sizes(&table, &row)?;
        rows.entry(table).or_default().push(row);
    }
    Err(too_many())
}

fn check_free_space(arrival: &PendingSession, bytes: u64) -> Result<()> {
    match fs4::available_space(arrival.scratch()) {
        Ok(free) if free < bytes + SPARE_BYTES => Err(Error::limit(format!(
            "it needs {} MiB on the disk of the data folder, and {} MiB are free. Free some space",
            (bytes + SPARE_BYTES) >> 20,
            free >> 20
        ))),
        _ => Ok(()),
    }
}

fn damaged(cause: impl Display) -> Error {
    Error::invalid(format!("it is damaged: {:.400}. Ask for it to be exported again", cause.to_string()))
}

fn not_written(error: io::Error) -> Error {
    match error.kind() {
        io::ErrorKind::StorageFull | io::ErrorKind::QuotaExceeded => Error::limit("the disk is full. Free some space"),
        _ => Error::unavailable(format!("it could not be unpacked into the data folder ({error})")),
    }
}
