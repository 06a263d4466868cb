//! The built-in tools, one to a file.

mod call_tool;
mod delegate;
mod edit_file;
mod finalize_response;
mod find_tools;
mod glob;
mod grep;
mod install_packages;
mod jobs;
mod list_dir;
mod list_envs;
mod llm;
mod load_skill;
mod outside;
mod preview_table;
mod read_file;
mod remember;
mod save_artifact;
mod set_env;
mod submit_output;
mod tick_step;
mod write_file;

use crate::Dispatcher;

pub(crate) fn all() -> Dispatcher {
    let mut dispatcher = callable();
    dispatcher.add(call_tool::CallTool(callable()));
    dispatcher
}

fn callable() -> Dispatcher {
    let mut dispatcher = Dispatcher::empty();
    dispatcher.add(list_dir::ListDir);
    dispatcher.add(read_file::ReadFile);
    dispatcher.add(preview_table::PreviewTable);
    dispatcher.add(write_file::WriteFile);
    dispatcher.add(edit_file::EditFile);
    dispatcher.add(glob::Glob);
    dispatcher.add(grep::Grep);
    dispatcher.add(load_skill::LoadSkill);
    dispatcher.add(delegate::Delegate);
    dispatcher.add(remember::Remember);
    dispatcher.add(tick_step::TickStep);
    dispatcher.add(finalize_response::FinalizeResponse);
    dispatcher.add(install_packages::InstallPackages);
    outside::add_to(&mut dispatcher);
    jobs::add_to(&mut dispatcher);
    dispatcher.add(llm::Llm);
    dispatcher.add(list_envs::ListEnvs);
    dispatcher.add(set_env::SetEnv);
    dispatcher.add(save_artifact::SaveArtifact);
    dispatcher.add(submit_output::SubmitOutput);
    // Last, so that it knows the others.
    dispatcher.add(find_tools::FindTools(dispatcher.unlisted().cloned().collect()));
    dispatcher
}
