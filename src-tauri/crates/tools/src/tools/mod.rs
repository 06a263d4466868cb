//! The built-in tools, one to a file.

mod finalize_response;
mod install_packages;
mod list_dir;
mod read_file;
mod submit_output;
mod write_file;

use crate::Dispatcher;

pub(crate) fn register(dispatcher: &mut Dispatcher) {
    dispatcher.add(list_dir::ListDir);
    dispatcher.add(read_file::ReadFile);
    dispatcher.add(write_file::WriteFile);
    dispatcher.add(install_packages::InstallPackages);
    dispatcher.add(finalize_response::FinalizeResponse);
    dispatcher.add(submit_output::SubmitOutput);
}
