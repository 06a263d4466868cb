//! Makes the relative paths in another process's request start from that process's folder, not from the backend's.

use std::{path::Path, slice};

use assay_protocol::{Error, Result};
use serde_json::Value;

/// `folder` is the client's working folder, if it has one that JSON can carry.
pub fn resolve(method: &str, params: &mut Value, folder: Option<&Path>) -> Result<()> {
    for name in path_parameters(method, params) {
        params.get_mut(name).map_or(Ok(()), |value| resolve_value(value, folder))?;
    }
    Ok(())
}

fn resolve_value(value: &mut Value, folder: Option<&Path>) -> Result<()> {
    let values = match value {
        Value::Array(values) => values.as_mut_slice(),
        value => slice::from_mut(value),
    };
    for value in values {
        // What is empty or is no text is left for the command to refuse.
        let Some(path) = value.as_str().filter(|path| !path.trim().is_empty()) else { continue };
        if Path::new(path).is_relative() {
            let Some(folder) = folder else {
                return Err(Error::invalid(format!(
                    "Could not find \"{path:.200}\", since this client's working folder is gone or its name is not \
                     Unicode. Give an absolute path."
                )));
            };
            *value = folder.join(path).to_string_lossy().into();
        }
    }
    Ok(())
}

/// The parameters that may name files anywhere on the disk. Other paths are in the workspace, or must be absolute.
fn path_parameters(method: &str, params: &Value) -> &'static [&'static str] {
    match method {
        "create_session" => &["workspace"],
        "open_notebook" => &["path", "workspace"],
        "add_files" => &["paths"],
        "set_workspace" | "import_notebook" | "import_session" | "export_notebook" | "export_report"
        | "export_session" | "export_bibtex" => &["path"],
        "add_grant" if params["kind"] == "read" || params["kind"] == "folder" => &["target"],
        _ => &[],
    }
}
