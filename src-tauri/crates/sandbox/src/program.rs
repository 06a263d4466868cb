//! A program to start in the sandbox.

use std::{ffi::OsString, path::PathBuf};

use crate::Confinement;

#[derive(Debug, Clone)]
pub struct Program {
    pub path: PathBuf,
    pub arguments: Vec<OsString>,
    /// Added to the variables that every confined program inherits.
    pub variables: Vec<(String, OsString)>,
    /// The working directory.
    pub folder: PathBuf,
    /// A program whose `main` begins with `run_launcher_if_asked`.
    pub launcher: PathBuf,
    pub confinement: Confinement,
}
