//! The system prompt, and the wrapping of Assay's own notes.

pub const PLAN: &str = include_str!("../prompts/plan.md");

pub fn system(has_tools: bool) -> String {
    let actions =
        if has_tools { include_str!("../prompts/with_tools.md") } else { include_str!("../prompts/fences_only.md") };
    format!("{}\n{actions}", include_str!("../prompts/role.md"))
}

/// A note quotes files and outputs, which must not be able to close it and speak as the user.
pub fn note(text: &str) -> String {
    format!("<assay>\n{}\n</assay>", text.trim().replace("</assay", "<\\/assay"))
}
