//! A cell's outputs within their limits, and the part of them that its listener has not been sent yet.

mod full_output;
mod kept;
mod live;

use std::path::PathBuf;

use assay_protocol::{Bundle, Output, Stream, limits::MIB};

use self::{full_output::FullOutput, kept::RetainedOutputs, live::PendingOutput};

/// Past this, stream text keeps its head and its tail.
const STREAM_BYTES: usize = MIB;
pub const RICH_BYTES: usize = 64 * MIB;
const RICH_COUNT: usize = 10_000;
/// Room beyond the limits for a cell's result and its error, which matter most and come last.
const RESULT_RESERVE_BYTES: usize = 4 * MIB;
pub const MAX_OUTPUT_BYTES: usize = RICH_BYTES + RESULT_RESERVE_BYTES;

pub enum OutputUpdate {
    Added(Vec<Output>),
    Redraw { outputs: Vec<Output>, bytes: usize },
}

/// The outputs of the running cell. Between cells, it collects what threads and child processes print, for the next
/// cell.
#[derive(Default)]
pub struct Transcript {
    kept: RetainedOutputs,
    live: PendingOutput,
    full_output: FullOutput,
    has_pending_clear: bool,
    has_reported_limit: bool,
    announced: bool,
}

impl OutputUpdate {
    pub fn redrawn_bytes(&self) -> usize {
        if let Self::Redraw { bytes, .. } = self { *bytes } else { 0 }
    }
}

impl Transcript {
    pub fn begin_cell(&mut self, full_output: PathBuf, every_byte: bool) {
        self.live.every_byte = every_byte;
        self.full_output.begin_cell(full_output);
    }

    /// The outputs, and whether there is a file with all the text.
    pub fn end_cell(&mut self) -> (Vec<Output>, bool) {
        let Self { kept, mut full_output, .. } = std::mem::take(self);
        self.full_output = full_output.successor();
        let has_file = full_output.flush();
        (kept.into_outputs(&full_output.location_note()), has_file)
    }

    pub fn print(&mut self, stream: Stream, text: &str) {
        self.clear_if_waiting();
        if self.full_output.is_unopened() && self.kept.text_bytes() + text.len() > STREAM_BYTES {
            self.full_output.open(&self.text());
        }
        self.full_output.write(text);
        self.kept.print(stream, text);
        self.live.print(stream, text);
    }

    pub fn display(&mut self, output: Output, display_id: Option<String>, bytes: usize) {
        if let Output::Stream { name, text } = &output {
            return self.print(*name, text);
        }
        self.clear_if_waiting();
        let total = self.kept.rich_bytes + bytes;
        let fits = match output {
            Output::DisplayData { .. } => total <= RICH_BYTES && self.kept.rich_count < RICH_COUNT,
            _ => total <= MAX_OUTPUT_BYTES,
        };
        if !fits {
            return self.report_limit();
        }
        self.live.display(&output);
        self.kept.display(output, display_id, bytes);
    }

    pub fn update(&mut self, display_id: &str, data: &Bundle, metadata: &Bundle, bytes: usize) {
        let (changed, refused) = self.kept.update(display_id, data, metadata, bytes);
        if changed {
            self.live.invalidate();
        }
        if refused {
            self.report_limit();
        }
    }

    pub fn clear(&mut self, wait: bool) {
        self.has_pending_clear = wait;
        if !wait {
            self.kept = RetainedOutputs::default();
            self.has_reported_limit = false;
            self.live.invalidate();
        }
    }

    /// The outputs so far. A client that shows these must not be sent their newest part again, so a pending update
    /// becomes a redraw.
    pub fn snapshot(&mut self) -> Vec<Output> {
        if self.live.has_update() {
            self.live.invalidate();
        }
        self.outputs()
    }

    fn outputs(&self) -> Vec<Output> {
        self.kept.clone().into_outputs(&self.full_output.location_note())
    }

    /// The text of stdout and stderr together.
    pub fn text(&self) -> String {
        let outputs = self.kept.only_text().into_outputs(&self.full_output.location_note());
        outputs
            .into_iter()
            .filter_map(|output| if let Output::Stream { text, .. } = output { Some(text) } else { None })
            .collect()
    }

    /// Returns true once for each pending update.
    pub fn should_announce_update(&mut self) -> bool {
        self.live.has_update() && !std::mem::replace(&mut self.announced, true)
    }

    /// Takes the pending update. Between cells it is empty, because that output belongs to the next cell.
    pub fn take_update(&mut self) -> OutputUpdate {
        if !self.full_output.has_cell() {
            return OutputUpdate::Added(Vec::new());
        }
        self.announced = false;
        // All that a listener has been sent is then in the file, even if the app is killed.
        self.full_output.flush();
        match self.live.take() {
            Some(outputs) => OutputUpdate::Added(outputs),
            None => OutputUpdate::Redraw {
                outputs: self.outputs(),
                bytes: self.kept.rich_bytes + self.kept.text_bytes().min(STREAM_BYTES),
            },
        }
    }

    fn clear_if_waiting(&mut self) {
        if self.has_pending_clear {
            self.clear(false);
        }
    }

    fn report_limit(&mut self) {
        if !std::mem::replace(&mut self.has_reported_limit, true) {
            let note = format!(
                "[Some output was left out: a cell keeps at most {RICH_COUNT} figures, tables and other displays, and {} MiB \
                 of them. Save the others to files.]\n",
                RICH_BYTES / MIB
            );
            self.print(Stream::Stderr, &note);
        }
    }
}

/// Adds text, to the last output if that is of the same stream.
fn append(outputs: &mut Vec<Output>, stream: Stream, more: &str) {
    match outputs.last_mut() {
        Some(Output::Stream { name, text }) if *name == stream => text.push_str(more),
        _ => outputs.push(Output::Stream { name: stream, text: more.into() }),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn text_in_a_snapshot_is_not_added_again() {
        let mut transcript = Transcript::default();
        transcript.begin_cell("unused".into(), false);
        transcript.print(Stream::Stdout, "a");
        let shown = transcript.snapshot();
        assert!(matches!(transcript.take_update(), OutputUpdate::Redraw { outputs, .. } if outputs == shown));
    }
}
