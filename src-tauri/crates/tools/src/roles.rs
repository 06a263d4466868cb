//! What versions, traced numbers and replays must know of the built-in tools.

/// They change the file at their `path`, which is refused if it has no copy.
pub const WRITERS: &[&str] = &["write_file", "edit_file"];
/// They read files, which a running cell must not be credited with.
pub const READERS: &[&str] = &["read_file", "grep", "preview_table"];
/// They write nothing themselves, and some take long. What any other tool writes is watched for.
pub const BYSTANDERS: &[&str] = &[
    "list_dir",
    "glob",
    "delegate",
    "llm",
    "remember",
    "tick_step",
    "load_skill",
    "find_tools",
    "list_envs",
    "set_env",
    "science_search",
    "web_search",
    "list_computes",
    "submit_job",
    "check_job",
    "wait_for_job",
    "cancel_job",
    "finalize_response",
];
/// Their result is a model's words, so it bears out no number.
pub const SPEAKING: &[&str] = &["llm", "delegate"];
/// They keep the model's words where an output may repeat them.
pub const WRITING: &[&str] = &["write_file", "edit_file", "remember", "submit_job"];
/// Their result is a receipt or a manual, so it bears out no number.
pub const SILENT: &[&str] = &["finalize_response", "tick_step", "find_tools", "load_skill"];
/// Their answers do not depend on their arguments, so a replay may call them with others.
pub const RECEIPTS: &[&str] = &["edit_file", "remember", "save_artifact", "submit_output", "tick_step", "write_file"];

#[cfg(test)]
mod tests {
    use super::*;
    use crate::Dispatcher;

    #[test]
    fn every_name_is_a_tool() {
        let dispatcher = Dispatcher::default();
        for name in [WRITERS, READERS, BYSTANDERS, SPEAKING, WRITING, SILENT, RECEIPTS].concat() {
            assert!(dispatcher.listed().chain(dispatcher.unlisted()).any(|tool| tool.name == name), "{name}");
        }
    }
}
