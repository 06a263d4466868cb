//! The store's own errors, and how they are worded for the user.

use std::{io, path::Path};

use assay_protocol::Error;
use rusqlite::ErrorCode;

pub type StoreResult<T> = Result<T, StoreError>;

/// What can go wrong inside the store. `explain` turns it into an error for the user.
#[derive(Debug, thiserror::Error)]
pub enum StoreError {
    #[error(transparent)]
    Sql(#[from] rusqlite::Error),
    #[error(transparent)]
    Io(#[from] io::Error),
    #[error(transparent)]
    Json(#[from] serde_json::Error),
    #[error(transparent)]
    Refused(#[from] Error),
}

impl StoreError {
    /// Whether the file itself is at fault. One that is busy, unreadable or on a full disk is not damaged.
    pub fn is_damage(&self) -> bool {
        let Self::Sql(error) = self else { return false };
        matches!(error.sqlite_error_code(), Some(ErrorCode::DatabaseCorrupt | ErrorCode::NotADatabase))
    }

    /// Whether the disk or another program is at fault, so that the same file may work on another try.
    pub fn is_environmental(&self) -> bool {
        use ErrorCode::{CannotOpen, DatabaseBusy, DiskFull, SystemIoFailure};
        match self {
            Self::Sql(error) => {
                matches!(error.sqlite_error_code(), Some(CannotOpen | DatabaseBusy | DiskFull | SystemIoFailure))
            }
            Self::Io(_) => true,
            Self::Json(_) | Self::Refused(_) => false,
        }
    }

    /// Whether the disk may be full. SQLite reports an exceeded quota, and a log index that cannot grow, as general I/O
    /// errors.
    pub fn is_out_of_space(&self) -> bool {
        match self {
            Self::Sql(error) => {
                matches!(error.sqlite_error_code(), Some(ErrorCode::DiskFull | ErrorCode::SystemIoFailure))
            }
            Self::Io(error) => matches!(error.kind(), io::ErrorKind::StorageFull | io::ErrorKind::QuotaExceeded),
            Self::Json(_) | Self::Refused(_) => false,
        }
    }

    /// Logs the failure, and words it for the user as "Could not `verb` Assay's store". If the cause is damage, it also
    /// asks the next start to check every page.
    pub fn explain(self, verb: &str, path: &Path) -> Error {
        let advice = match &self {
            Self::Refused(error) => return error.clone(),
            Self::Io(error) if error.kind() == io::ErrorKind::StorageFull => "Free some disk space and try again.",
            Self::Sql(error) if self.is_damage() || matches!(error, rusqlite::Error::FromSqlConversionFailure(..)) => {
                crate::markers::mark_suspect(path);
                "It is damaged. Quit every Assay program and start again: it is then repaired."
            }
            Self::Sql(error) => match error.sqlite_error_code() {
                Some(ErrorCode::DiskFull) => "Free some disk space and try again.",
                Some(ErrorCode::DatabaseBusy) => "Another program is holding it. Close that and try again.",
                Some(ErrorCode::SystemIoFailure) => "Check that the disk has room and is connected.",
                _ => "Check that the data folder can be written to.",
            },
            _ => "Check that the data folder can be written to.",
        };
        tracing::error!(cause = %self, "could not {verb} the store");
        Error::unavailable(format!("Could not {verb} Assay's store at \"{}\": {self}. {advice}", path.display()))
    }
}

/// The error for an id that names nothing. `what` is a noun, such as "cell".
pub fn not_found(what: &str, id: &str) -> StoreError {
    let id: String = id.chars().take(80).collect();
    Error::not_found(format!("There is no {what} with the id {id:?}. It may have been deleted.")).into()
}
