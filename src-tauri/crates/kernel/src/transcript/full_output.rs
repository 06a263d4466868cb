//! The file that holds all of a cell's stream text, up to 1 GiB.

use std::{
    fs::{self, File},
    io::{self, BufWriter, Write},
    path::{Path, PathBuf},
};

use tempfile::{NamedTempFile, TempPath};

const FILE_BYTES: usize = 1 << 30;
const BUFFER_BYTES: usize = 64 << 10;

#[derive(Default)]
pub struct FullOutput {
    destination: Destination,
    state: State,
}

#[derive(Default)]
enum Destination {
    /// No cell has run yet.
    #[default]
    Unknown,
    /// Between cells, text goes to a draft in this folder, which becomes the next cell's file.
    BetweenCells {
        folder: PathBuf,
        draft: Option<TempPath>,
    },
    Cell(PathBuf),
}

#[derive(Default)]
enum State {
    #[default]
    Unopened,
    Open {
        file: BufWriter<File>,
        room: usize,
    },
    Full,
    Failed(io::Error),
}

impl FullOutput {
    pub fn begin_cell(&mut self, path: PathBuf) {
        if let Destination::BetweenCells { draft: Some(draft), .. } = std::mem::take(&mut self.destination)
            && let Err(error) = draft.persist(&path)
        {
            self.state = State::Failed(error.into());
        }
        self.destination = Destination::Cell(path);
    }

    /// The `FullOutput` for the time until the next cell.
    pub fn successor(&self) -> Self {
        let Destination::Cell(path) = &self.destination else { return Self::default() };
        let folder = path.parent().unwrap_or(path).to_owned();
        Self { destination: Destination::BetweenCells { folder, draft: None }, state: State::Unopened }
    }

    pub fn has_cell(&self) -> bool {
        matches!(self.destination, Destination::Cell(_))
    }

    pub fn is_unopened(&self) -> bool {
        matches!(self.state, State::Unopened) && !matches!(self.destination, Destination::Unknown)
    }

    pub fn open(&mut self, text_so_far: &str) {
        let created = match &mut self.destination {
            Destination::Unknown => return,
            Destination::BetweenCells { folder, draft } => create_draft(folder).map(|(file, path)| {
                *draft = Some(path);
                file
            }),
            Destination::Cell(path) => {
                path.parent().map(fs::create_dir_all).transpose().and_then(|_| File::create(path))
            }
        };
        let open = |file| State::Open { file: BufWriter::with_capacity(BUFFER_BYTES, file), room: FILE_BYTES };
        self.state = created.map_or_else(State::Failed, open);
        self.write(text_so_far);
    }

    pub fn write(&mut self, text: &str) {
        let State::Open { file, room } = &mut self.state else { return };
        let fitting = &text[..text.floor_char_boundary(*room)];
        *room -= fitting.len();
        if let Err(error) = file.write_all(fitting.as_bytes()) {
            self.state = State::Failed(error);
        } else if fitting.len() < text.len() {
            self.state = file.flush().map_or_else(State::Failed, |()| State::Full);
        }
    }

    /// Returns whether there is a file.
    pub fn flush(&mut self) -> bool {
        if let State::Open { file, .. } = &mut self.state
            && let Err(error) = file.flush()
        {
            self.state = State::Failed(error);
        }
        matches!(self.state, State::Open { .. } | State::Full)
    }

    /// Says where the full output is, for the note that replaces the text that was left out.
    pub fn location_note(&self) -> String {
        match &self.state {
            State::Unopened => "they were printed while the kernel started".into(),
            State::Open { .. } => "the full output is in a file".into(),
            State::Full => "the first 1 GiB of the output is in a file".into(),
            State::Failed(error) => format!("the full output could not be saved: {error}"),
        }
    }
}

fn create_draft(folder: &Path) -> io::Result<(File, TempPath)> {
    fs::create_dir_all(folder)?;
    NamedTempFile::new_in(folder).map(NamedTempFile::into_parts)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_full_file_ends_on_a_whole_character_and_says_so() {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("all.txt");
        let state = State::Open { file: BufWriter::new(File::create(&path).unwrap()), room: 4 };
        let mut output = FullOutput { destination: Destination::Cell(path.clone()), state };
        for text in ["ab", "c中", "d"] {
            output.write(text);
        }
        assert!(output.flush() && output.location_note().contains("1 GiB"));
        assert_eq!(fs::read_to_string(path).unwrap(), "abc");
    }
}
