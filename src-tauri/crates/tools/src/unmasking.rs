//! Lets a model change a file in which it has seen marks in place of secrets, without destroying those.

use assay_protocol::{Error, Result, limits};
use assay_secrets::{Mask, first_mark, is_secret_file};
use assay_workspace::Workspace;

/// A file that a tool is about to change.
pub(crate) struct MaskedFile<'a> {
    mask: &'a Mask,
    path: &'a str,
    /// The text that it holds now. Empty for a new file, and for one that is not text.
    present: String,
}

impl<'a> MaskedFile<'a> {
    pub fn read(workspace: &Workspace, mask: &'a Mask, path: &'a str) -> Self {
        let excerpt = workspace.read_text(path, 1, usize::MAX, limits::TEXT_BYTES);
        Self { mask, path, present: excerpt.map(|excerpt| excerpt.text).unwrap_or_default() }
    }

    /// Puts secrets back in place of their marks.
    ///
    /// A secret goes back only into a file that has it, or into one such as `.env`: never into a report or a script.
    pub fn unmask(&self, text: &str) -> Result<String> {
        let is_for_secrets = is_secret_file(self.path.rsplit(['/', '\\']).next().unwrap_or_default());
        let (restored, marks_left) = self.mask.restore(text, |value| is_for_secrets || self.present.contains(value));
        match marks_left.iter().find(|mark| !self.present.contains(*mark)) {
            Some(mark) if is_for_secrets || !self.mask.secrets_in(&self.present).is_empty() => {
                Err(Error::invalid(format!(
                    "Could not change \"{}\": {mark} stands for no secret that belongs in it. Read the file, and copy \
                     its marks exactly.",
                    self.path
                )))
            }
            _ => Ok(restored),
        }
    }

    /// The model has not seen the secrets, so it cannot write one again after it has dropped it by mistake.
    pub fn check_secrets_stay(&self, content: &str) -> Result<()> {
        match self.mask.secrets_in(&self.present).into_iter().find(|(_, value)| !content.contains(value)) {
            None => Ok(()),
            Some((mark, _)) => Err(Error::denied(format!(
                "Could not write \"{}\": that would destroy its secret {mark}. Keep that mark where the value belongs. \
                 If the user wants the secret removed, use edit_file.",
                self.path
            ))),
        }
    }
}

/// A sentence for the receipt of a write, if the text still holds a mark.
pub(crate) fn remark_on_marks(written: &str) -> String {
    match first_mark(written) {
        Some(mark) => format!(" {mark} was written as that text, and not as a secret."),
        None => String::new(),
    }
}
