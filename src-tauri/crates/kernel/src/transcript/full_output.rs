//! The file that holds all of a cell's stream text, up to 1 GiB.

use std::{
    fs::{self, File},
    io::{self, BufWriter, Write},
    path::{Path, PathBuf},
};

const FILE_BYTES: usize = 1 << 30;

#[derive(Default)]
pub enum FullOutput {
    #[default]
    NoCell,
    Unopened(PathBuf),
    Open {
        file: BufWriter<File>,
        room: usize,
    },
    Full,
    Failed(io::Error),
}

impl FullOutput {
    pub fn at(path: PathBuf) -> Self {
        Self::Unopened(path)
    }

    pub fn has_cell(&self) -> bool {
        !matches!(self, Self::NoCell)
    }

    pub fn is_unopened(&self) -> bool {
        matches!(self, Self::Unopened(_))
    }

    pub fn open(&mut self, text_so_far: &str) {
        if let Self::Unopened(path) = self {
            *self = create(path).map_or_else(Self::Failed, |file| Self::Open { file, room: FILE_BYTES });
            self.write(text_so_far);
        }
    }

    pub fn write(&mut self, text: &str) {
        let Self::Open { file, room } = self else { return };
        let fitting = &text[..text.floor_char_boundary(*room)];
        *room -= fitting.len();
        if let Err(error) = file.write_all(fitting.as_bytes()) {
            *self = Self::Failed(error);
        } else if fitting.len() < text.len() {
            *self = file.flush().map_or_else(Self::Failed, |()| Self::Full);
        }
    }

    /// Whether there is a file.
    pub fn finish(&mut self) -> bool {
        if let Self::Open { file, .. } = self
            && let Err(error) = file.flush()
        {
            *self = Self::Failed(error);
        }
        matches!(self, Self::Open { .. } | Self::Full)
    }

    /// Ends the note that stands for the text that a cell left out.
    pub fn whereabouts(&self) -> String {
        match self {
            Self::NoCell | Self::Unopened(_) => "they were printed between cells".into(),
            Self::Open { .. } => "the full output is in a file".into(),
            Self::Full => "the first 1 GiB of the output is in a file".into(),
            Self::Failed(error) => format!("the full output could not be saved: {error}"),
        }
    }
}

fn create(path: &Path) -> io::Result<BufWriter<File>> {
    path.parent().map(fs::create_dir_all).transpose()?;
    Ok(BufWriter::with_capacity(64 << 10, File::create(path)?))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_full_file_ends_on_a_whole_character_and_says_so() {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("all.txt");
        let mut output = FullOutput::Open { file: create(&path).unwrap(), room: 4 };
        for text in ["ab", "c中", "d"] {
            output.write(text);
        }
        assert!(output.finish() && output.whereabouts().contains("1 GiB"));
        assert_eq!(fs::read_to_string(path).unwrap(), "abc");
    }
}
