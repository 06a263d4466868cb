//! Turns I/O errors into messages that say what failed, on which path, and what to do.

use std::{fmt::Display, io};

use assay_protocol::{Error, ErrorKind};

/// Returns a function for `map_err`. `action` is a verb such as "read" or "write".
pub(crate) fn for_io(action: &str, path: impl Display) -> impl Fn(io::Error) -> Error {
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

/// An error of the form `Could not ACTION "PATH": CAUSE.`
pub(crate) fn refusal(kind: ErrorKind, action: &str, path: impl Display, cause: impl Display) -> Error {
    Error { kind, message: format!("Could not {action} \"{:.500}\": {cause}.", path.to_string()) }
}

/// Refuses anything but a regular file, since reading a pipe or a device could block for ever.
pub(crate) fn require_file(is_file: bool, is_dir: bool) -> io::Result<()> {
    if is_file {
        Ok(())
    } else if is_dir {
        Err(io::ErrorKind::IsADirectory.into())
    } else {
        Err(io::Error::new(io::ErrorKind::InvalidInput, "it is a pipe, a socket or a device, not a file"))
    }
}
