//! What a platform needs in order to build the command that starts a confined program.

use std::path::Path;

use crate::{AccessPlan, Program, endpoints::ProxyEndpoints};

pub struct CommandSpec<'a> {
    pub sandbox: &'static str,
    pub program: &'a Program,
    pub plan: &'a AccessPlan,
    pub is_supervised: bool,
    /// The canonical path of a folder that only the user can enter. The program may use the folder `tmp` in it.
    pub private: &'a Path,
    /// The program's temporary folder, under the path that it has inside the sandbox.
    pub temporary: &'a Path,
    pub endpoints: &'a ProxyEndpoints,
}
