//! Masks a request to a model.

use assay_llm::{AssistantMessage, Item, Part, Request};
use assay_secrets::Mask;

const EXPLANATION: &str = "\n[Assay shows secrets as marks like the above. Files and variables hold the real values, so \
    code can read them there. In edit_file and write_file, keep a mark exactly as it is, and its value is put back.]";

/// The store keeps what was really said, so the whole conversation is masked anew for each request.
/// With `explain`, the first masked text ends with an explanation of marks. It is then in the same place in later requests.
pub fn mask_request(mask: &Mask, request: &mut Request, mut explain: bool) {
    mask.string(&mut request.system);
    let mut mask_text = |text: &mut String| {
        if mask.string(text) && std::mem::take(&mut explain) {
            text.push_str(EXPLANATION);
        }
    };
    for item in &mut request.items {
        match item {
            Item::User(parts) => {
                for part in parts {
                    if let Part::Text(text) = part {
                        mask_text(text);
                    }
                }
            }
            Item::Assistant(said) => mask_said(mask, said),
            Item::ToolResult { text, .. } => mask_text(text),
        }
    }
}

/// A model may have repeated a value before that was known to be a secret.
fn mask_said(mask: &Mask, said: &mut AssistantMessage) {
    let mut is_changed = mask.string(&mut said.text);
    for call in &mut said.calls {
        is_changed |= mask.serialized(&mut call.raw_arguments);
    }
    // Reasoning is signed, so it cannot be masked, and its signature also covers the words beside it.
    if is_changed || said.native.as_mut().is_some_and(|native| mask.json(&mut native.blocks)) {
        said.native = None;
    }
}
