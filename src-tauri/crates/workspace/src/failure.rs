//! Turns what the file system says into a refusal that a person can act on.

use std::{fmt::Display, io};

use assay_protocol::{Error, ErrorKind};

/// For `map_err`. `action` reads as "read" or "write".
pub(crate) fn of(action: &str, path: impl Display) -> impl Fn(io::Error) -> Error {
    move |error| {
        use io::ErrorKind as Io;
        let (kind, cause) = match error.kind() {
            Io::NotFound => (ErrorKind::NotFound, "there is no such file or folder. Check the path"),
            Io::PermissionDenied => (ErrorKind::Denied, "permission was denied. Check who may use it"),
            Io::ReadOnlyFilesystem => (ErrorKind::Denied, "the disk is read-only. Work in another folder"),
            Io::IsADirectory => (ErrorKind::Invalid, "it is a folder. Name a file in it"),
            Io::NotADirectory => (ErrorKind::Invalid, "a file is where the path needs a folder. Check the path"),
            Io::InvalidFilename => (ErrorKind::Invalid, "the name is too long or not allowed here. Use another"),
            Io::StorageFull | Io::QuotaExceeded => (ErrorKind::Limit, "the disk is full. Free some space"),
            Io::InvalidInput | Io::InvalidData => return refusal(ErrorKind::Invalid, action, &path, error),
            _ => return refusal(ErrorKind::Unavailable, action, &path, error),
        };
        refusal(kind, action, &path, cause)
    }
}

pub(crate) fn refusal(kind: ErrorKind, action: &str, path: impl Display, cause: impl Display) -> Error {
    Error { kind, message: format!("Could not {action} \"{:.500}\": {cause}.", path.to_string()) }
}

/// Anything but a plain file could block a reader for ever.
pub(crate) fn need_file(is_file: bool, is_dir: bool) -> io::Result<()> {
    match (is_file, is_dir) {
        (true, _) => Ok(()),
        (_, true) => Err(io::ErrorKind::IsADirectory.into()),
        _ => Err(io::Error::new(io::ErrorKind::InvalidInput, "it is a pipe, a socket or a device, not a file")),
    }
}
