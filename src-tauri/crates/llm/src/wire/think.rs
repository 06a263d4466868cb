//! Prose without the `<think>` block that servers with no reasoning parser leave at its start.

const OPEN: &str = "<think>";
const CLOSE: &str = "</think>";

#[derive(Default)]
pub(super) struct Prose {
    state: State,
    /// What cannot be told from a tag yet.
    held: String,
    text: String,
    had_block: bool,
}

#[derive(Default, PartialEq)]
enum State {
    #[default]
    Start,
    Thinking,
    Speaking,
}

impl Prose {
    pub fn push(&mut self, more: &str, on_text: &mut dyn FnMut(&str)) {
        self.held.push_str(more);
        while self.state != State::Speaking {
            let start = self.held.trim_start();
            if self.state == State::Thinking {
                let Some(end) = self.held.find(CLOSE) else {
                    self.held.drain(..self.held.floor_char_boundary(self.held.len().saturating_sub(CLOSE.len())));
                    return;
                };
                self.held.drain(..end + CLOSE.len());
                self.state = State::Start;
            } else if start.starts_with(OPEN) {
                (self.state, self.had_block) = (State::Thinking, true);
            } else if OPEN.starts_with(start) {
                return;
            } else {
                if self.had_block {
                    self.held = start.to_owned();
                }
                self.state = State::Speaking;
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
        // Some chat templates put the opening tag in the prompt. A fence drafted before the closing one must not run.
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
        for (said, prose) in [
            ("\n<think>µ < 2 </thin </think>\n\nYes", "Yes"),
            ("<think>never closed", ""),
            ("<think></think>", ""),
            ("<th", "<th"),
            ("  <table>", "  <table>"),
            ("Use <think>x</think> tags", "Use <think>x</think> tags"),
            ("```\n</think>\n```", "```\n</think>\n```"),
        ] {
            for (split, _) in said.char_indices() {
                let (mut filter, mut shown) = (Prose::default(), String::new());
                filter.push(&said[..split], &mut |text| shown.push_str(text));
                filter.push(&said[split..], &mut |text| shown.push_str(text));
                assert_eq!(filter.finish(&mut |text| shown.push_str(text)), prose);
                assert_eq!(shown, prose);
            }
        }
    }
}
