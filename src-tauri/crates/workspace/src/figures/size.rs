//! The size and resolution of a saved figure.

use assay_protocol::{Error, FigureFormat, Result};

const MAX_PIXELS: u64 = 100_000_000;
pub(super) const MM_PER_INCH: f64 = 25.4;
const DEFAULT_DPI: u32 = 300;

/// Refuses a picture that is too large to read.
pub(super) fn check_pixel_count(width: u32, height: u32) -> Result<()> {
    if !(1..=MAX_PIXELS).contains(&(u64::from(width) * u64::from(height))) {
        return Err(Error::limit(format!(
            "The figure has {width} × {height} pixels, and the limit is 100 million. Make a smaller copy in a cell."
        )));
    }
    Ok(())
}

/// The size in inches and the resolution that the user asked for, checked against the limits.
#[derive(Debug, Clone, Copy)]
pub struct SizeRequest {
    width: Option<f64>,
    height: Option<f64>,
    pub dpi: u32,
}

/// A figure's final size in inches, and its resolution.
#[derive(Debug, Clone, Copy)]
pub struct FigureSize {
    pub width: f64,
    pub height: f64,
    pub dpi: u32,
}

impl SizeRequest {
    pub fn new(width_mm: Option<f64>, height_mm: Option<f64>, dpi: Option<u32>) -> Result<Self> {
        let inches = |name: &str, length: Option<f64>| match length {
            Some(mm) if !(5.0..=2000.0).contains(&mm) => {
                Err(Error::invalid(format!("A figure's {name} must be from 5 to 2000 mm, not {mm}.")))
            }
            _ => Ok(length.map(|mm| mm / MM_PER_INCH)),
        };
        let dpi = dpi.unwrap_or(DEFAULT_DPI);
        if !(30..=2400).contains(&dpi) {
            return Err(Error::invalid(format!("A figure's resolution must be from 30 to 2400 dpi, not {dpi}.")));
        }
        Ok(Self { width: inches("width", width_mm)?, height: inches("height", height_mm)?, dpi })
    }

    /// Fills in what the user left out from the figure's own size, which is in inches.
    pub fn resolve(self, (own_width, own_height): (f64, f64), format: FigureFormat) -> Result<FigureSize> {
        let aspect = own_height / own_width;
        let width = self.width.or(self.height.map(|height| height / aspect)).unwrap_or(own_width);
        let figure_size = FigureSize { width, height: self.height.unwrap_or(width * aspect), dpi: self.dpi };
        let (across, down) = figure_size.pixels();
        if super::is_raster(format) && u64::from(across) * u64::from(down) > MAX_PIXELS {
            return Err(Error::limit(format!(
                "The figure would have {across} × {down} pixels, and the limit is 100 million. \
                 Choose a smaller size or resolution, or PDF."
            )));
        }
        Ok(figure_size)
    }
}

impl FigureSize {
    pub fn pixels(self) -> (u32, u32) {
        (self.dots(self.width), self.dots(self.height))
    }

    pub(super) fn dots(self, inches: f64) -> u32 {
        (inches * f64::from(self.dpi)).round().max(1.0) as u32
    }

    /// The largest width and height that fit in this size and have the aspect ratio `aspect` (height over width).
    pub(super) fn fit(self, aspect: f64) -> (f64, f64) {
        let width = self.width.min(self.height / aspect);
        (width, width * aspect)
    }
}
