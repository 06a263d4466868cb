//! Writes a package.

use std::{
    collections::{BTreeMap, BTreeSet},
    fs::{self, File},
    io::{self, BufWriter, Read, Write},
    path::{Path, PathBuf},
};

use assay_protocol::{Error, Exported, Result};
use assay_store::{
    Store,
    transfer::{CARRIED, Rows},
};
use assay_workspace::{ENVIRONMENT_MARKS, Workspace, notebooks::Draft};
use zip::{CompressionMethod, ZipWriter, write::SimpleFileOptions};

use super::{
    BLOBS, Content, FORMAT, HISTORY, MANIFEST, MOST_FILES, MOST_ROWS, Manifest, OUTPUTS, ROW_BYTES, WORKSPACE, copy,
    names, portable,
};
use crate::{replay, report::exported};

const NAMED_IN_A_NOTE: usize = 10;
const PACKED_ALREADY: &str = "gz bgz bz2 xz zst zip png jpg jpeg mp4 parquet xlsx bam cram rds assay";

pub fn export_session(store: &Store, session_id: &str, workspace: &Workspace, path: &Path) -> Result<Exported> {
    let draft = Draft::new(path, "assay")?;
    let too_much = |cause: &str| {
        Error::limit(format!("Could not export this session: {cause}. Move files out of it, or export a report."))
    };
    let mut survey = Survey { target: fs::canonicalize(path).ok(), ..Survey::default() };
    survey
        .walk(workspace.root())
        .map_err(|cause| Error::unavailable(format!("Could not export this session: {cause}.")))?;

    let mut rows = store.rows(session_id, CARRIED)?;
    portable::strip(&mut rows);
    portable::rename_paths(&mut rows, |path| survey.carries(path).then(|| names::portable(path)));
    let workspaces = replay::workspaces(store, session_id)?;
    let code: Vec<&str> = rows.get("cells").into_iter().flatten().filter_map(|row| row.get("code")?.text()).collect();
    let warning = replay::folder_warning(&code, &workspaces);
    portable::shorten_folders(&mut rows, &workspaces, store.layout().home());
    // A file that stays behind would look as if it had been deleted there.
    let is_packed = |path: &str| survey.files.contains_key(&format!("{WORKSPACE}{path}"));
    rows.entry("present_files".to_owned())
        .or_default()
        .retain(|row| row.get("path").and_then(|it| it.text()).is_some_and(is_packed));
    let history = history(&rows).map_err(|cause| too_much(&cause))?;

    let cell_ids = rows.get("cells").into_iter().flatten().filter_map(|row| row.get("id")?.text());
    let outputs = cell_ids.map(|id| (format!("{OUTPUTS}{id}.txt"), store.layout().full_output(session_id, id)));
    let outputs: Vec<_> = outputs.filter(|(_, path)| path.is_file()).collect();
    let planned =
        survey.files.iter().map(|(name, (_, size))| (name.clone(), Content { size: *size, sha256: String::new() }));
    let mut manifest =
        Manifest { format: FORMAT, made_by: format!("Assay {}", env!("CARGO_PKG_VERSION")), files: planned.collect() };
    manifest.excess().map_or(Ok(()), |cause| Err(too_much(&cause)))?;

    let mut zip = ZipWriter::new(BufWriter::new(draft.file()));
    let mut add = |name: &str, size: u64, content: &mut dyn Read| {
        let ending = name.rsplit('.').next().unwrap_or_default().to_lowercase();
        let options = match PACKED_ALREADY.split(' ').any(|it| it == ending) {
            true => SimpleFileOptions::default().compression_method(CompressionMethod::Stored),
            false => {
                SimpleFileOptions::default().compression_method(CompressionMethod::Deflated).compression_level(Some(3))
            }
        };
        let started = zip.start_file(name, options.large_file(size >= 1 << 31)).map_err(io::Error::from);
        started.and_then(|()| copy(content.take(size), &mut zip)).map_err(|error| draft.failed(error))
    };
    manifest.files.insert(HISTORY.to_owned(), add(HISTORY, history.len() as u64, &mut history.as_slice())?);
    for (name, (path, size)) in &survey.files {
        manifest.files.insert(name.clone(), add(name, *size, &mut workspace.open_to_export(path)?)?);
    }
    let present: BTreeSet<_> = manifest.files.values().map(|content| content.sha256.clone()).collect();
    let blobs = store.blob_files(&rows)?.into_iter().filter(|(sha256, _)| !present.contains(sha256));
    for (name, path) in blobs.map(|(sha256, path)| (format!("{BLOBS}{sha256}"), path)).chain(outputs) {
        let damaged = |cause: String| Error::unavailable(format!("Could not export \"{}\": {cause}.", path.display()));
        let opened = File::open(&path).and_then(|file| Ok((file.metadata()?.len(), file)));
        let (size, mut file) = opened.map_err(|error| damaged(error.to_string()))?;
        let content = add(&name, size, &mut file)?;
        if name.strip_prefix(BLOBS).is_some_and(|sha256| sha256 != content.sha256) {
            return Err(damaged(
                "this copy of an earlier version is damaged. Prune old versions in Settings".to_owned(),
            ));
        }
        manifest.files.insert(name, content);
        manifest.excess().map_or(Ok(()), |cause| Err(too_much(&cause)))?;
    }
    manifest.excess().map_or(Ok(()), |cause| Err(too_much(&cause)))?;
    let json = serde_json::to_vec(&manifest).map_err(|error| draft.failed(error.into()))?;
    add(MANIFEST, json.len() as u64, &mut json.as_slice())?;
    zip.finish().map_err(io::Error::from).and_then(|mut file| file.flush()).map_err(|error| draft.failed(error))?;
    Ok(exported(&draft.finish()?, survey.notes().into_iter().chain(warning).collect()))
}

fn history(rows: &Rows) -> Result<Vec<u8>, String> {
    if rows.values().map(Vec::len).sum::<usize>() > MOST_ROWS {
        return Err(format!("its history has more than {MOST_ROWS} rows"));
    }
    let mut lines = Vec::new();
    for row in rows.iter().flat_map(|(table, rows)| rows.iter().map(move |row| (table, row))) {
        let start = lines.len();
        serde_json::to_writer(&mut lines, &row).map_err(|error| error.to_string())?;
        lines.push(b'\n');
        if (lines.len() - start) as u64 > ROW_BYTES {
            return Err(format!("one cell or message in it is larger than {} MiB", ROW_BYTES >> 20));
        }
    }
    Ok(lines)
}

#[derive(Default)]
struct Survey {
    /// An earlier export that this one replaces.
    target: Option<PathBuf>,
    /// By the name in the package: the path in the workspace, and the size.
    files: BTreeMap<String, (String, u64)>,
    environments: Vec<String>,
    remarks: BTreeMap<&'static str, Vec<String>>,
}

impl Survey {
    fn walk(&mut self, root: &Path) -> Result<(), String> {
        let mut folders = vec![(fs::canonicalize(root).unwrap_or_else(|_| root.to_owned()), String::new())];
        while let Some((folder, prefix)) = folders.pop().filter(|_| self.files.len() <= MOST_FILES) {
            let unreadable = |error: io::Error| format!("\"{}\" cannot be read ({error})", folder.display());
            for entry in fs::read_dir(&folder).map_err(unreadable)? {
                let (entry, found) = entry.and_then(|it| it.metadata().map(|found| (it, found))).map_err(unreadable)?;
                let (place, path) = (entry.path(), format!("{prefix}{}", entry.file_name().display()));
                let name = format!("{WORKSPACE}{}", names::portable(&path));
                let remark = if found.is_dir() && ENVIRONMENT_MARKS.iter().any(|it| place.join(it).exists()) {
                    self.environments.push(format!("{path}/"));
                    "Environments were left out"
                } else if names::is_machinery(&path) || Some(&place) == self.target.as_ref() {
                    continue;
                } else if names::may_hold_keys(&path) {
                    "Files that may hold keys were left out"
                } else if entry.file_name().to_str().is_none() || !self.carries(&path) || self.files.contains_key(&name)
                {
                    "Files whose names other systems cannot hold were left out"
                } else if found.is_dir() {
                    folders.push((place, format!("{path}/")));
                    continue;
                } else if found.is_file() {
                    self.files.insert(name, (path.clone(), found.len()));
                    if names::is_safe(&path) {
                        continue;
                    }
                    "Files were renamed so that every system can hold them"
                } else {
                    "Links and special files were left out"
                };
                self.remarks.entry(remark).or_default().push(path);
            }
        }
        Ok(())
    }

    /// Also for a file that is gone, and has only its versions.
    fn carries(&self, path: &str) -> bool {
        let is_environment = self.environments.iter().any(|folder| path.starts_with(folder));
        !(is_environment || names::is_machinery(path) || names::may_hold_keys(path))
            && names::is_safe(&names::portable(path))
    }

    fn notes(self) -> Vec<String> {
        let note = |(remark, mut paths): (&str, Vec<String>)| {
            paths.sort();
            let more = paths.len().saturating_sub(NAMED_IN_A_NOTE);
            paths.truncate(NAMED_IN_A_NOTE);
            paths.extend((more > 0).then(|| format!("and {more} more")));
            format!("{remark}: {}.", paths.join(", "))
        };
        self.remarks.into_iter().map(note).collect()
    }
}
