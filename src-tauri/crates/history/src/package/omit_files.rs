//! Removes from a package the content of files that the workspace no longer has.

use std::collections::{BTreeSet, HashMap, HashSet};

use assay_store::transfer::{Row, Rows};

use super::{
    file_selection::FileSelection,
    rows::{integer, table, table_mut, text},
};

/// Returns the paths whose content, or part of whose history, is left out because the file was deleted.
///
/// A file that a cell or a job used keeps its name and its hash in the lineage. Any other file is removed entirely.
pub fn remove(rows: &mut Rows, selection: &FileSelection, earlier_versions: bool) -> BTreeSet<String> {
    let version_of = |row: &Row| (text(row, "path").to_owned(), integer(row, "version"));
    let mut used = HashSet::new();
    let mut alive = HashMap::<String, HashSet<Option<i64>>>::new();
    let mut trashed = HashSet::new();
    for event in table(rows, "file_events") {
        let (path, version) = version_of(event);
        let is_by_code = ["cell_id", "call_id", "job_id"].iter().any(|column| event.contains_key(*column));
        if is_by_code {
            used.insert(path.clone());
        }
        match text(event, "action") {
            "wrote" => {
                trashed.remove(&(path.clone(), version));
                alive.entry(path).or_default().insert(version);
            }
            // Track versions, because another file may since have taken the name of the one that the user deleted.
            "deleted" if !is_by_code => {
                trashed.extend(alive.remove(&path).into_iter().flatten().map(|version| (path.clone(), version)));
            }
            _ => {}
        }
    }
    let present: HashSet<_> = table(rows, "present_files").iter().map(version_of).collect();
    let is_deleted = |row: &Row| !selection.includes(text(row, "path")) || trashed.contains(&version_of(row));
    // A file that was renamed or copied is still there, under another name.
    let shared_hashes: HashSet<String> = table(rows, "versions")
        .iter()
        .filter(|row| !is_deleted(row) && (earlier_versions || present.contains(&version_of(row))))
        .filter_map(|row| Some(row.get("hash")?.text()?.to_owned()))
        .collect();
    let mut deleted = BTreeSet::new();
    for row in table_mut(rows, "versions").iter_mut().filter(|row| !shared_hashes.contains(text(row, "hash"))) {
        row.remove("copy_sha256");
        if is_deleted(row) {
            deleted.insert(text(row, "path").to_owned());
        }
    }
    for (name, table) in rows.iter_mut() {
        // An omitted file must not be listed as present, or it would look deleted where the package is imported.
        let keeps_names = name != "present_files";
        table.retain(|row| match text(row, "path") {
            "" => true,
            path => selection.includes(path) || (keeps_names && used.contains(path)),
        });
    }
    // A file's former name can be as private as a deleted file's.
    let named: HashSet<String> = table(rows, "versions").iter().map(|row| text(row, "path").to_owned()).collect();
    for row in table_mut(rows, "versions").iter_mut().filter(|row| !named.contains(text(row, "renamed_from"))) {
        row.retain(|column, _| !column.starts_with("renamed_from"));
    }
    deleted
}
