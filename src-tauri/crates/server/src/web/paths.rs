//! Checks a path that a request names inside one of the server's folders.

use std::path::{Component, Path};

/// `None` if the path is empty, or could lead out of the folder that it is joined to.
pub fn relative_path(text: &str) -> Option<&Path> {
    let path = Path::new(text);
    // On Windows, a colon names a drive or an alternate data stream.
    let has_colon = cfg!(windows) && text.contains(':');
    let stays_inside = path.components().all(|part| matches!(part, Component::Normal(_)));
    if text.is_empty() || has_colon || !stays_inside { None } else { Some(path) }
}
