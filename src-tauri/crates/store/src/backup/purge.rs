//! Takes deleted sessions out of the backups. Until that is done, each has an empty file in `store/deleted`.

use std::fs::{self, File};

use assay_protocol::SessionId;

use super::list_backups;
use crate::{
    FileLock, Layout, Store, connection::connect, error::StoreResult, layout::entries, sessions::delete_rows,
    sql::transact,
};

impl Store {
    /// Asks for a deleted session to be removed from the backups soon.
    pub(crate) fn purge_backups_of(&self, session_id: &SessionId) {
        let folder = self.layout.deleted();
        match fs::create_dir_all(&folder).and_then(|()| File::create(folder.join(session_id.as_str()))) {
            Ok(_) => drop(self.backup_requests.send(super::Request::Purge)),
            Err(error) => tracing::warn!(%error, "a deleted session stays in the backups"),
        }
    }
}

/// The ids of the deleted sessions that a backup may still have.
pub(super) fn deleted_sessions(layout: &Layout) -> Vec<SessionId> {
    entries(&layout.deleted()).filter_map(|path| Some(path.file_name()?.to_str()?.into())).collect()
}

pub(super) fn purge(layout: &Layout) -> StoreResult<()> {
    let ids = deleted_sessions(layout);
    if ids.is_empty() {
        return Ok(());
    }
    let _lock = FileLock::exclusive(layout, "backup")?;
    for (_, backup) in entries(&layout.damaged()).chain([layout.backups()]).flat_map(|folder| list_backups(&folder)) {
        let purge_one =
            || transact(&connect(&backup)?, "BEGIN IMMEDIATE", |db| ids.iter().try_for_each(|id| delete_rows(db, id)));
        // A damaged backup is never restored, and must not hold up the others.
        if let Err(failure) = purge_one()
            && failure.is_environmental()
        {
            return Err(failure);
        }
    }
    Ok(ids.iter().try_for_each(|id| fs::remove_file(layout.deleted().join(id.as_str())))?)
}
