//! Writes a package, with the secrets in it masked.

use std::{
    collections::{BTreeMap, HashSet},
    fs::{self, File},
    io::{self, BufWriter, Read, Seek, Write},
    path::Path,
};

use assay_protocol::{Error, Exported, Result, SessionId};
use assay_secrets::{Inspection, LEFT_OUT_NOTE, MASKED_NOTE, Mask};
use assay_store::{
    Store,
    transfer::{Field, Rows},
};
use assay_workspace::{Workspace, notebooks::Draft};
use zip::{CompressionMethod, ZipWriter, write::SimpleFileOptions};

use super::{
    BLOBS, Choices, Content, FORMAT, HISTORY, MANIFEST, MAX_ROWS, Manifest, OUTPUTS, ROW_BYTES,
    contents::Contents,
    copy, names,
    rows::{set_text, table, table_mut, text},
};
use crate::export::{SECRETS_MASKED, exported};

const COMPRESSED_EXTENSIONS: &str = "gz bgz bz2 xz zst zip png jpg jpeg mp4 parquet xlsx bam cram rds assay";
/// These columns hold Assay's own keywords, ids and paths, which a password could equal by chance.
const NEVER_MASKED: &str = "id replaces path hash copy_sha256 kind language origin status role action terminal_state";

pub fn export_session(
    store: &Store,
    session_id: &SessionId,
    workspace: &Workspace,
    path: &Path,
    choices: &Choices,
    mask: &Mask,
) -> Result<Exported> {
    let draft = Draft::new(path, "assay")?;
    let mut contents = Contents::gather(store, session_id, workspace, fs::canonicalize(path).ok(), choices)?;
    let files = std::mem::take(&mut contents.selection.files);
    let planned = files.iter().map(|(name, (_, size))| (name.clone(), Content { size: *size, sha256: String::new() }));
    let manifest =
        Manifest { format: FORMAT, made_by: format!("Assay {}", env!("CARGO_PKG_VERSION")), files: planned.collect() };
    let mut archive = Archive { zip: ZipWriter::new(BufWriter::new(draft.file())), draft: &draft, manifest, mask };
    archive.check_limits()?;

    for (name, (path, _)) in files {
        match archive.prepare(workspace.open_to_export(&path)?)? {
            Prepared::Clean(file) => archive.add_file(name, file)?,
            Prepared::Masked(file) => {
                archive.add_file(name, file)?;
                contents.selection.add_note(MASKED_NOTE, path);
            }
            Prepared::LeftOut => {
                archive.manifest.files.remove(&name);
                let portable = names::portable(&path);
                table_mut(&mut contents.rows, "present_files").retain(|row| text(row, "path") != portable);
                contents.selection.add_note(LEFT_OUT_NOTE, path);
            }
        }
    }
    archive.add_versions(store, &mut contents.rows)?;
    let mut is_masked = mask_rows(&mut contents.rows, mask);
    for id in table(&contents.rows, "cells").iter().map(|cell| text(cell, "id")) {
        let Ok(file) = File::open(store.layout().full_output(session_id, &id.into())) else { continue };
        let prepared = archive.prepare(file)?;
        is_masked |= !matches!(prepared, Prepared::Clean(_));
        if let Prepared::Clean(file) | Prepared::Masked(file) = prepared {
            archive.add_file(format!("{OUTPUTS}{id}.txt"), file)?;
        }
    }
    let history = history(&contents.rows).map_err(|cause| too_large(&cause))?;
    archive.add(HISTORY.to_owned(), history.len() as u64, history.as_slice())?;
    archive.finish()?;
    let notes = contents.notes().into_iter().chain(is_masked.then(|| SECRETS_MASKED.to_owned()));
    Ok(exported(&draft.finish()?, notes.collect()))
}

struct Archive<'a> {
    zip: ZipWriter<BufWriter<&'a File>>,
    draft: &'a Draft,
    manifest: Manifest,
    mask: &'a Mask,
}

enum Prepared {
    Clean(File),
    /// A temporary copy of the file, with its secrets masked.
    Masked(File),
    LeftOut,
}

impl Archive<'_> {
    fn prepare(&self, file: File) -> Result<Prepared> {
        let prepare = || match self.mask.inspect(&file)? {
            Inspection::Clean => Ok(Prepared::Clean(file)),
            Inspection::Unmaskable => Ok(Prepared::LeftOut),
            Inspection::Maskable => {
                let mut writer = BufWriter::new(tempfile::tempfile()?);
                self.mask.copy(&file, &mut writer)?;
                let mut masked = writer.into_inner()?;
                masked.rewind()?;
                Ok(Prepared::Masked(masked))
            }
        };
        prepare().map_err(|error| self.draft.failed(error))
    }

    /// Adds the stored versions of files that the archive lacks. A masked version has a new hash, so its rows are
    /// updated.
    fn add_versions(&mut self, store: &Store, rows: &mut Rows) -> Result<()> {
        let mut present: HashSet<String> = self.manifest.files.values().map(|it| it.sha256.clone()).collect();
        let mut changed: BTreeMap<String, Option<Content>> = BTreeMap::new();
        for (sha256, path) in store.blob_files(rows)? {
            if present.contains(&sha256) {
                continue;
            }
            let failed = |cause: &str| Error::unavailable(format!("Could not export \"{}\": {cause}.", path.display()));
            match self.prepare(File::open(&path).map_err(|error| failed(&error.to_string()))?)? {
                Prepared::Clean(file) => {
                    let name = format!("{BLOBS}{sha256}");
                    self.add_file(name.clone(), file)?;
                    if self.manifest.files[&name].sha256 != sha256 {
                        return Err(failed(
                            "this copy of an earlier version is damaged. Prune old versions in Settings",
                        ));
                    }
                }
                Prepared::Masked(mut file) => {
                    let hashed = copy(&file, io::sink()).and_then(|content| file.rewind().map(|()| content));
                    let content = hashed.map_err(|error| self.draft.failed(error))?;
                    if present.insert(content.sha256.clone()) {
                        self.add_file(format!("{BLOBS}{}", content.sha256), file)?;
                    }
                    changed.insert(sha256, Some(content));
                }
                Prepared::LeftOut => _ = changed.insert(sha256, None),
            }
            self.check_limits()?;
        }
        for version in table_mut(rows, "versions") {
            match changed.get(text(version, "copy_sha256")) {
                Some(Some(Content { size, sha256 })) => {
                    set_text(version, "hash", sha256);
                    set_text(version, "copy_sha256", sha256);
                    version.insert("size".to_owned(), Field::Integer(*size as i64));
                }
                Some(None) => _ = version.remove("copy_sha256"),
                None => {}
            }
        }
        Ok(())
    }

    fn add_file(&mut self, name: String, file: File) -> Result<()> {
        let size = file.metadata().map_err(|error| self.draft.failed(error))?.len();
        self.add(name, size, file)
    }

    fn add(&mut self, name: String, size: u64, content: impl Read) -> Result<()> {
        let ending = name.rsplit('.').next().unwrap_or_default().to_lowercase();
        let options = if COMPRESSED_EXTENSIONS.split(' ').any(|it| it == ending) {
            SimpleFileOptions::default().compression_method(CompressionMethod::Stored)
        } else {
            SimpleFileOptions::default().compression_method(CompressionMethod::Deflated).compression_level(Some(3))
        };
        let started = self.zip.start_file(&*name, options.large_file(size >= 1 << 31)).map_err(io::Error::from);
        let written = started.and_then(|()| copy(content.take(size), &mut self.zip));
        self.manifest.files.insert(name, written.map_err(|error| self.draft.failed(error))?);
        Ok(())
    }

    fn check_limits(&self) -> Result<()> {
        self.manifest.exceeded_limit().map_or(Ok(()), |cause| Err(too_large(&cause)))
    }

    fn finish(mut self) -> Result<()> {
        self.check_limits()?;
        let json = serde_json::to_vec(&self.manifest).map_err(|error| self.draft.failed(error.into()))?;
        self.add(MANIFEST.to_owned(), json.len() as u64, json.as_slice())?;
        let finished = self.zip.finish().map_err(io::Error::from);
        finished.and_then(|mut file| file.flush()).map_err(|error| self.draft.failed(error))
    }
}

fn too_large(cause: &str) -> Error {
    Error::limit(format!("Could not export this session: {cause}. Move files out of it, or export a report."))
}

/// Masks the secrets in the rows, and returns whether there were any.
fn mask_rows(rows: &mut Rows, mask: &Mask) -> bool {
    let mut is_masked = false;
    for (column, field) in rows.values_mut().flatten().flatten() {
        if let Field::Text(text) = field
            && !column.ends_with("_id")
            && !NEVER_MASKED.split(' ').any(|listed| listed == column)
        {
            is_masked |= mask.serialized(text);
        }
    }
    is_masked
}

fn history(rows: &Rows) -> Result<Vec<u8>, String> {
    if rows.values().map(Vec::len).sum::<usize>() > MAX_ROWS {
        return Err(format!("its history has more than {MAX_ROWS} rows"));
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
