//! Decides which folder an installer may write to. In a workspace, any file or link may be a cell's work.

use std::{
    env,
    path::{Component, Path, PathBuf},
};

use assay_protocol::{Error, Result};

use crate::{
    libraries,
    paths::{canonical, is_within},
    sys,
};

const ADVICE: &str = "Make the starter environment in Settings, or pick an environment of your own.";

/// The prefix that an install into this Python may write to. `hidden` includes the workspace.
pub fn of_python(interpreter: &Path, envs_dir: &Path, hidden: &[PathBuf]) -> Result<PathBuf> {
    let refuse = |cause: &str| {
        Error::denied(format!("Could not install into the Python at \"{}\": {cause}. {ADVICE}", interpreter.display()))
    };
    let is_env = |prefix: &Path| prefix.join("pyvenv.cfg").is_file() || is_conda(prefix);
    let given = sys::prefix_of(interpreter);
    if has_untrusted_link(given, envs_dir, hidden) {
        return Err(refuse("its folder is a link, which a cell could have changed"));
    }
    let prefix = if is_env(given) {
        canonical(given)
    } else if is_within(given, hidden) && !given.starts_with(envs_dir) {
        return Err(refuse("its folder has no pyvenv.cfg, so it is not a virtual environment"));
    } else {
        sys::prefix_of(&canonical(interpreter)).to_owned()
    };
    let is_managed = || libraries::standard(interpreter).iter().any(|lib| lib.join("EXTERNALLY-MANAGED").exists());
    if is_shared(&prefix, hidden) || (!is_env(&prefix) && is_managed()) {
        return Err(refuse("it belongs to the system, or shares its folder with other things"));
    }
    tempfile::tempfile_in(&prefix).map_err(|error| refuse(&format!("its folder cannot be written ({error})")))?;
    Ok(prefix)
}

/// The conda environment of this R, if it is the user's to change.
pub fn conda_of_r(interpreter: &Path, envs_dir: &Path, hidden: &[PathBuf]) -> Option<PathBuf> {
    let given = sys::prefix_of(interpreter);
    let prefix = canonical(given);
    let is_own = is_conda(given) && !has_untrusted_link(given, envs_dir, hidden) && !is_shared(&prefix, hidden);
    (is_own && tempfile::tempfile_in(&prefix).is_ok()).then_some(prefix)
}

fn is_conda(prefix: &Path) -> bool {
    prefix.join("conda-meta").is_dir()
}

/// Whether the path to `prefix` has a link or a `..` that a cell could control.
fn has_untrusted_link(prefix: &Path, envs_dir: &Path, hidden: &[PathBuf]) -> bool {
    prefix.ancestors().take_while(|step| *step != envs_dir).any(|step| {
        let redirects = step.is_symlink() || step.components().next_back() == Some(Component::ParentDir);
        redirects && !hidden.iter().any(|root| root == step) && step.parent().is_some_and(|up| is_within(up, hidden))
    })
}

/// Whether more than an environment would become writable with `prefix`.
fn is_shared(prefix: &Path, hidden: &[PathBuf]) -> bool {
    let personal = env::home_dir().map(|home| home.join(".local"));
    let packaged = ["/opt/homebrew", "/opt/local"].map(PathBuf::from);
    let mut others = sys::system_folders().into_iter().chain(personal).chain(packaged).chain(hidden.iter().cloned());
    others.any(|other| canonical(&other).starts_with(prefix))
}
