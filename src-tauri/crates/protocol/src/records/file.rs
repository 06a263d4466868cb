//! The contents of files, for viewers and the editor.

use serde::{Deserialize, Serialize};
use ts_rs::TS;

use crate::CellId;

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, TS)]
pub struct FilePart {
    pub base64: String,
    /// The size of the whole file.
    pub size: u64,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, TS)]
pub struct TextFile {
    pub text: String,
    pub encoding: String,
    /// Whether `text` is only the start of the file. Such a text cannot be saved.
    pub is_cut: bool,
    /// Changes when the file does.
    pub stamp: String,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, TS)]
pub struct ViewedText {
    pub text: String,
    pub encoding: String,
    /// Whether `text` is only the start of the file.
    pub is_cut: bool,
}

/// The first page of a TIFF.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, TS)]
pub struct DrawnTiff {
    /// The page as a PNG.
    pub base64: String,
    pub pages: u32,
    /// How many channels the page has, if only the first is shown.
    pub channels: Option<u16>,
    pub stretch: Option<Stretch>,
}

/// The stored values that are shown as darkest and brightest.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize, TS)]
pub struct Stretch {
    pub bits: u8,
    pub least: f64,
    pub most: f64,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, TS)]
pub struct Exported {
    pub path: String,
    /// What was left out or changed on the way.
    pub notes: Vec<String>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, TS)]
#[serde(rename_all = "snake_case")]
pub enum FigureFormat {
    Pdf,
    Svg,
    Png,
    Tiff,
}

/// A figure: an output of a cell, or an image in the workspace.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize, TS)]
#[ts(optional_fields = nullable)]
pub struct FigureRef {
    pub cell_id: Option<CellId>,
    /// Its index among the cell's outputs.
    pub output: Option<u32>,
    pub path: Option<String>,
    /// For a kind of figure that only the window can draw: a PNG in base64, or the text of an SVG.
    pub drawn: Option<String>,
}

/// A part of a figure, in fractions of its width and height, from its top left.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize, TS)]
pub struct Region {
    pub x: f64,
    pub y: f64,
    pub width: f64,
    pub height: f64,
}
