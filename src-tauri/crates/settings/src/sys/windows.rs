//! Private folders on Windows.

use std::io;
use std::path::Path;

/// A folder inherits its access list, and that of the user's profile is private already.
pub(crate) fn make_private(_folder: &Path) -> io::Result<()> {
    Ok(())
}
