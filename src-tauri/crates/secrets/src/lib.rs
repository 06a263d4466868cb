//! Finds keys and passwords, and masks them in what goes to a model or into an export. `docs/secrets.md` has the rules.

mod discovery;
mod entries;
mod exports;
mod forms;
mod marks;
mod mask;
mod matcher;
mod names;
mod secret;

pub use discovery::{FileFinder, secrets_in_file};
pub use entries::{LARGEST_FILE, secrets_in};
pub use exports::{Inspection, LEFT_OUT_NOTE, MASKED_NOTE};
pub use marks::{Marks, first_mark};
pub use mask::Mask;
pub use names::{is_secret, is_secret_file, may_hold_secrets};
pub use secret::{Fingerprint, Secret};
