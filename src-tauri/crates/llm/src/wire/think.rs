//! Removes the `<think>` block that servers with no reasoning parser leave at the start of a reply.

const OPEN: &str = "<think>";
const CLOSE: &str = "</think>";

#[derive(Default)]
pub(super) struct ThinkFilter {
    state: State,
    /// Text that is held back, because it may be the start of a tag.
    held: String,
    text: String,
    had_block: bool,
}

#[derive(Default, PartialEq)]
enum State {
    #[default]
    Start,
    Thinking,
    Answering,
}

impl ThinkFilter {
    pub fn push(&mut self, more: &str, on_text: &mut dyn FnMut(&str)) {
        self.held.push_str(more);
        while self.state != State::Answering {
            let start = self.held.trim_start();
            if self.state == State::Thinking {
                let Some(end) = self.held.find(CLOSE) else {
                    self.held.drain(..self.held.floor_char_boundary(self.held.len().saturating_sub(CLOSE.len())));
                    return;
                };
                self.held.drain(..end + CLOSE.len());
                self.state = State::Start;
            } else if start.starts_with(OPEN) {
                self.state = State::Thinking;
                self.had_block = true;
            } else if OPEN.starts_with(start) {
                return;
            } else {
                if self.had_block {
                    self.held = start.to_owned();
                }
                self.state = State::Answering;
            }
        }
        on_text(&self.held);
        self.text.push_str(&self.held);
        self.held.clear();
    }

    pub fn finish(mut self, on_text: &mut dyn FnMut(&str)) -> String {
        if self.state == State::Start && !self.held.trim().is_empty() {
            on_text(&self.held);
            self.text.push_str(&self.held);
        }
        // Some chat templates put the opening tag in the prompt. Drop the text before the closing tag, because a code
        // fence that was drafted there must not run.
        match self.text.split_once("\n</think>\n") {
            Some((before, after))
                if !self.had_block && !before.contains(OPEN) && before.matches("```").count() % 2 == 0 =>
            {
                after.trim_start().to_owned()
            }
            _ => self.text,
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_leading_block_is_removed_wherever_the_text_is_split() {
        for (input, prose) in [
            ("\n<think>µ < 2 </thin </think>\n\nYes", "Yes"),
            ("<think>never closed", ""),
            ("<think></think>", ""),
            ("<th", "<th"),
            ("  <table>", "  <table>"),
            ("Use <think>x</think> tags", "Use <think>x</think> tags"),
            ("```\n</think>\n```", "```\n</think>\n```"),
        ] {
            for (split, _) in input.char_indices() {
                let mut filter = ThinkFilter::default();
                let mut shown = String::new();
                filter.push(&input[..split], &mut |text| shown.push_str(text));
                filter.push(&input[split..], &mut |text| shown.push_str(text));
                assert_eq!(filter.finish(&mut |text| shown.push_str(text)), prose);
                assert_eq!(shown, prose);
            }
        }
    }
}
