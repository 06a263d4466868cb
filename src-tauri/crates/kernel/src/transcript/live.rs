//! The output that the listener has not been sent yet. After the first MiB, each update has only the newest text of
//! each stream.

use assay_protocol::{Output, Stream};

use super::{STREAM_BYTES, append};

const THINNED_BYTES: usize = 4 << 10;

#[derive(Default)]
pub struct PendingOutput {
    /// If set, no text is dropped and there are no redraws.
    pub every_byte: bool,
    added: Vec<Output>,
    /// Earlier outputs have changed, so the listener needs all of them again.
    needs_redraw: bool,
    unthinned_bytes: usize,
    /// For stdout and stderr.
    newest: [Newest; 2],
}

#[derive(Default)]
struct Newest {
    text: String,
    skipped: usize,
}

impl PendingOutput {
    pub fn print(&mut self, stream: Stream, text: &str) {
        if self.needs_redraw {
            return;
        }
        self.unthinned_bytes = self.unthinned_bytes.saturating_add(text.len());
        if self.every_byte || self.unthinned_bytes <= STREAM_BYTES {
            return append(&mut self.added, stream, text);
        }
        let newest = &mut self.newest[stream as usize];
        newest.text.push_str(text);
        let count = newest.text.ceil_char_boundary(newest.text.len().saturating_sub(THINNED_BYTES));
        newest.text.drain(..count);
        newest.skipped += count;
    }

    pub fn display(&mut self, output: &Output) {
        if !self.needs_redraw {
            self.flush_newest();
            self.added.push(output.clone());
        }
    }

    pub fn invalidate(&mut self) {
        if !self.every_byte {
            *self = Self { needs_redraw: true, unthinned_bytes: self.unthinned_bytes, ..Self::default() };
        }
    }

    pub fn has_update(&self) -> bool {
        self.needs_redraw || !self.added.is_empty() || self.newest.iter().any(|newest| !newest.text.is_empty())
    }

    /// `None` if the listener needs a redraw.
    pub fn take(&mut self) -> Option<Vec<Output>> {
        self.flush_newest();
        (!std::mem::take(&mut self.needs_redraw)).then(|| std::mem::take(&mut self.added))
    }

    fn flush_newest(&mut self) {
        for stream in [Stream::Stdout, Stream::Stderr] {
            let Newest { text, skipped } = std::mem::take(&mut self.newest[stream as usize]);
            if skipped > 0 {
                let start = text.trim_end().find('\n').map_or(0, |end| end + 1);
                append(
                    &mut self.added,
                    stream,
                    &format!("\n[… {} bytes not shown …]\n{}", skipped + start, &text[start..]),
                );
            } else if !text.is_empty() {
                append(&mut self.added, stream, &text);
            }
        }
    }
}
