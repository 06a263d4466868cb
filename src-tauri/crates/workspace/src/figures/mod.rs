//! Figures as files of a chosen format, size and resolution, and as pictures of a marked region.

mod formats;
mod marking;
mod picture;
mod sheet;
mod svg;
mod tiff;

use std::{
    io::{Read, Write},
    path::Path,
};

use assay_atomic::{Durability, FileKind};
use assay_protocol::{DrawnTiff, Error, FigureFormat, Result};

pub use marking::{Marked, check_region, describe_region, mark};
pub use picture::Picture;
pub use sheet::{Sheet, Wish};

use crate::failure;

/// A figure's file content, with notes for the user on how it was made.
pub struct Made {
    pub bytes: Vec<u8>,
    pub notes: Vec<String>,
}

/// Converts a picture without redrawing it. The picture keeps its aspect ratio.
pub fn convert(picture: &Picture, sheet: Sheet, format: FigureFormat) -> Result<Made> {
    if let (Picture::Svg(text), FigureFormat::Svg) = (picture, format) {
        return Ok(Made { bytes: svg::resized(text, sheet)?.into_bytes(), notes: Vec::new() });
    }
    let image = picture.pixels()?;
    let (width, height) = sheet.fit(f64::from(image.height()) / f64::from(image.width()));
    let own_dpi = f64::from(image.width()) / width;
    let mut notes = picture.notes().to_vec();
    if !is_raster(format) {
        notes.push(format!("The file holds a picture of {own_dpi:.0} dpi. Its lines and text cannot be edited."));
    } else if own_dpi < f64::from(sheet.dpi) * 0.99 {
        notes.push(format!("The picture has {own_dpi:.0} dpi at this size, and was enlarged to {}.", sheet.dpi));
    }
    if width < sheet.width * 0.99 || height < sheet.height * 0.99 {
        notes.push("The picture has another shape than the size that you chose, so it has blank margins.".to_owned());
    }
    if image.color().bytes_per_pixel() > image.color().channel_count() {
        notes.push("The picture was reduced to 8 bits for each colour.".to_owned());
    }
    Ok(Made { bytes: formats::encode(image, sheet, format)?, notes })
}

pub fn draw_tiff(source: impl Read) -> Result<DrawnTiff> {
    tiff::Page::read(picture::read_bytes(source)?)?.for_viewer()
}

/// Converts the PNG that a kernel draws for both raster formats to `format`, and records its resolution. Vector
/// drawings pass unchanged.
pub fn finish_drawing(drawing: Vec<u8>, sheet: Sheet, format: FigureFormat) -> Result<Vec<u8>> {
    if is_raster(format) { formats::encode(Picture::read(&*drawing)?.pixels()?, sheet, format) } else { Ok(drawing) }
}

pub fn is_raster(format: FigureFormat) -> bool {
    matches!(format, FigureFormat::Png | FigureFormat::Tiff)
}

/// The target keeps its old content until the new one is whole.
pub fn save(path: &Path, bytes: &[u8]) -> Result<()> {
    if path.parent().is_none() {
        return Err(Error::invalid("The figure's `path` must name a file."));
    }
    assay_atomic::write(path, FileKind::Document, Durability::Synced, |file| file.write_all(bytes))
        .map_err(failure::for_io("save the figure as", path.display()))
}
