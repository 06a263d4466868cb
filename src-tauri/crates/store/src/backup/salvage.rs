//! Makes a new ledger from all that can be read of a damaged one. Its indexes are built anew.

mod btree;
mod pages;
mod reading;
mod repair;
mod tables;

use std::path::{Path, PathBuf};

use rusqlite::{Connection, OpenFlags};

use self::{pages::Pages, repair::Repair, tables::Table};
use super::damage::format_in_header;
use crate::{
    Layout,
    error::StoreResult,
    migrations::{FORMAT, migrate_to},
    sql::transact,
};

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Salvaged {
    Everything,
    /// Some rows are, or may be, lost or out of date.
    Part,
}

/// Writes the new ledger to `target`. `find_backup` is called only if rows are missing.
pub(super) fn salvage(
    layout: &Layout,
    target: &Path,
    find_backup: impl FnOnce() -> StoreResult<Option<PathBuf>>,
) -> StoreResult<Salvaged> {
    let pages = Pages::open(layout)?;
    // The ledger keeps its format here, so that it is upgraded like any other when it is opened.
    let format = pages.read(1).and_then(|page| format_in_header(&page)).filter(|format| (1..=FORMAT).contains(format));
    let mut db = Connection::open(target)?;
    db.execute_batch("PRAGMA synchronous = OFF; PRAGMA journal_mode = MEMORY")?;
    migrate_to(&mut db, format.unwrap_or(FORMAT))?;
    db.pragma_update(None, "foreign_keys", false)?;
    db.set_prepared_statement_cache_capacity(256);
    let tables = Table::all(&db)?;
    transact(&db, "BEGIN", |db| {
        let gaps = reading::copy_rows(&pages, db, &tables)?;
        if gaps.is_empty() && !pages.log.has_lost_pages {
            return Ok(Salvaged::Everything);
        }
        for gap in &gaps {
            tracing::warn!(table = gap.table.name, known = gap.rows.len(), "rows are missing from the damaged store");
        }
        if pages.log.has_lost_pages {
            // The lost page may have been the one that took a permission back.
            db.execute_batch("DELETE FROM grants; DELETE FROM unprotected")?;
        }
        let open = |path| Connection::open_with_flags(path, OpenFlags::SQLITE_OPEN_READ_WRITE);
        let backup = find_backup()?.map(open).transpose()?;
        Repair { layout, db, backup, tables: &tables }.fill(&gaps)?;
        Ok(Salvaged::Part)
    })
}
