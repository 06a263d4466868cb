//! Turns the first page of a TIFF into 8-bit colours. The viewer and saved figures both use this, so they agree.

mod samples;

use std::io::Cursor;

use assay_protocol::{DrawnTiff, Error, Result, Stretch};
use base64::{Engine, prelude::BASE64_STANDARD};
use image::{DynamicImage, ImageFormat, Rgba, RgbaImage, metadata::Orientation};
use tiff::{
    ColorType,
    decoder::Decoder,
    tags::{PhotometricInterpretation, SampleFormat, Tag},
};

use super::size::check_pixel_count;
use samples::Samples;

const ASSOCIATED_ALPHA: u16 = 1;
const UNASSOCIATED_ALPHA: u16 = 2;

/// Recognises classic TIFF and BigTIFF, in both byte orders.
pub(super) fn is_tiff(bytes: &[u8]) -> bool {
    [b"II*\0", b"MM\0*", b"II+\0", b"MM\0+"].iter().any(|signature| bytes.starts_with(*signature))
}

/// The first page as an image, with a record of what the image leaves out or changes.
pub(super) struct Page {
    pub image: DynamicImage,
    pages: u32,
    channels: Option<u16>,
    stretch: Option<Stretch>,
}

impl Page {
    pub fn read(bytes: Vec<u8>) -> Result<Self> {
        let mut decoder = Decoder::new(Cursor::new(&bytes)).map_err(unreadable)?;
        let (width, height) = decoder.dimensions().map_err(unreadable)?;
        check_pixel_count(width, height)?;
        let tags = Tags::read(&mut decoder).map_err(unreadable)?;
        let mut pages = 1;
        while decoder.more_images() && decoder.next_image().is_ok() {
            pages += 1;
        }

        let samples = Samples::read(bytes, tags.photometric, tags.bits).map_err(unreadable)?;
        let colours = Colours::new(&samples, &tags)?;
        let pixel = |x, y| colours.of(y as usize * width as usize + x as usize);
        let mut image = DynamicImage::from(RgbaImage::from_fn(width, height, pixel));
        image.apply_orientation(tags.orientation);
        let shown = colours.channels + usize::from(colours.has_alpha);
        let channels = (samples.per_pixel > shown).then_some(samples.per_pixel as u16);
        Ok(Self { image, pages, channels, stretch: colours.stretch })
    }

    /// Tells the user how a figure saved from this page differs from the file.
    pub fn notes(&self) -> Vec<String> {
        let mut notes = Vec::new();
        if self.pages > 1 {
            notes.push(format!("This is the first of the TIFF's {} pages.", self.pages));
        }
        if let Some(channels) = self.channels {
            notes.push(format!("This is the first of the TIFF's {channels} channels."));
        }
        if let Some(Stretch { bits, least, most }) = self.stretch {
            notes.push(format!(
                "Its {bits}-bit values from {least} to {most} were spread over 8 bits, as in the viewer."
            ));
        }
        notes
    }

    pub fn for_viewer(self) -> Result<DrawnTiff> {
        let mut png = Cursor::new(Vec::new());
        self.image.write_to(&mut png, ImageFormat::Png).map_err(unreadable)?;
        let base64 = BASE64_STANDARD.encode(png.into_inner());
        Ok(DrawnTiff { base64, pages: self.pages, channels: self.channels, stretch: self.stretch })
    }
}

fn unreadable(cause: impl std::fmt::Display) -> Error {
    Error::invalid(format!("This TIFF cannot be drawn ({cause}). Read it in a cell instead."))
}

/// The tags that say how to interpret the samples.
struct Tags {
    photometric: Option<PhotometricInterpretation>,
    bits: u8,
    format: SampleFormat,
    first_extra_sample: Option<u16>,
    /// All the reds, then the greens, then the blues.
    palette: Vec<u16>,
    /// The value that stands for "not measured" in a GeoTIFF.
    no_data: Option<f64>,
    orientation: Orientation,
}

impl Tags {
    fn read(decoder: &mut Decoder<Cursor<&Vec<u8>>>) -> tiff::TiffResult<Self> {
        let no_data = decoder.get_tag_ascii_string(Tag::GdalNodata).ok().and_then(|text| text.trim().parse().ok());
        let palette = decoder.find_tag_unsigned_vec(Tag::ColorMap)?.unwrap_or_default();
        let mut first = |tag| decoder.find_tag_unsigned_vec::<u16>(tag).ok().flatten()?.first().copied();
        let orientation = first(Tag::Orientation).and_then(|code| Orientation::from_exif(code as u8));
        Ok(Self {
            photometric: first(Tag::PhotometricInterpretation).and_then(PhotometricInterpretation::from_u16),
            bits: first(Tag::BitsPerSample).unwrap_or(1).min(64) as u8,
            format: first(Tag::SampleFormat).map_or(SampleFormat::Uint, SampleFormat::from_u16_exhaustive),
            first_extra_sample: first(Tag::ExtraSamples),
            palette,
            no_data,
            orientation: orientation.unwrap_or(Orientation::NoTransforms),
        })
    }

    /// The value of full brightness or opacity.
    fn full_value(&self) -> f64 {
        match self.format {
            SampleFormat::IEEEFP => 1.0,
            SampleFormat::Int => 2_f64.powi(i32::from(self.bits) - 1) - 1.0,
            _ => 2_f64.powi(self.bits.into()) - 1.0,
        }
    }

    fn is_measured(&self, value: f64) -> bool {
        // The tag is decimal text, which need not be exactly the 32-bit float in the pixels.
        let is_single = self.format == SampleFormat::IEEEFP && self.bits == 32;
        let no_data = self.no_data.map(|value| if is_single { f64::from(value as f32) } else { value });
        value.is_finite() && Some(value) != no_data
    }
}

/// Maps a pixel's samples to its colour.
struct Colours<'a> {
    samples: &'a Samples,
    tags: &'a Tags,
    /// How many of a pixel's samples make its colour. Alpha follows them.
    channels: usize,
    has_alpha: bool,
    stretch: Option<Stretch>,
    /// The sample values that are shown as no brightness and as full brightness.
    range: (f64, f64),
}

impl<'a> Colours<'a> {
    fn new(samples: &'a Samples, tags: &'a Tags) -> Result<Self> {
        let names_alpha = matches!(tags.first_extra_sample, Some(ASSOCIATED_ALPHA | UNASSOCIATED_ALPHA));
        let (channels, has_alpha) = match samples.color {
            ColorType::Gray(_) => (1, false),
            ColorType::Multiband { .. } => (1, names_alpha),
            ColorType::RGB(_) | ColorType::YCbCr(_) => (3, false),
            ColorType::RGBA(_) => (3, true),
            ColorType::CMYK(_) => (4, false),
            ColorType::CMYKA(_) => (4, true),
            other => return Err(unreadable(format!("its colours are {other:?}"))),
        };
        let mut colours = Self { samples, tags, channels, has_alpha, stretch: None, range: (0.0, tags.full_value()) };
        // A camera's 12 bits in a 16-bit file would look black unless stretched.
        let is_intensity = matches!(
            tags.photometric,
            Some(
                PhotometricInterpretation::BlackIsZero
                    | PhotometricInterpretation::WhiteIsZero
                    | PhotometricInterpretation::RGB
            )
        );
        if is_intensity && (tags.bits > 8 || tags.format != SampleFormat::Uint) {
            colours.stretch_to_values();
        }
        Ok(colours)
    }

    fn stretch_to_values(&mut self) {
        let mut least = f64::INFINITY;
        let mut most = f64::NEG_INFINITY;
        for pixel in 0..self.samples.pixels {
            for channel in 0..self.channels {
                let value = self.samples.get(pixel, channel);
                if self.tags.is_measured(value) {
                    least = least.min(value);
                    most = most.max(value);
                }
            }
        }
        // A picture of one value has no range of its own.
        if least >= most {
            least = least.min(0.0);
            most = most.max(0.0);
        }
        self.range = (least, most);
        self.stretch = Some(Stretch { bits: self.tags.bits, least, most });
    }

    /// A sample's brightness from 0 to 1. A sample that was not measured gives 0.
    fn level(&self, pixel: usize, channel: usize) -> f64 {
        let value = self.samples.get(pixel, channel);
        let (least, most) = self.range;
        if value == f64::INFINITY {
            return 1.0;
        }
        if self.tags.is_measured(value) && most > least { (value - least) / (most - least) } else { 0.0 }
    }

    fn of(&self, pixel: usize) -> Rgba<u8> {
        let level = |channel| self.level(pixel, channel);
        let mut rgb = match self.tags.photometric {
            Some(PhotometricInterpretation::RGBPalette) => {
                let palette = &self.tags.palette;
                let index = self.samples.get(pixel, 0) as usize;
                let entry = |channel: usize| palette.get(index.saturating_add(channel * (palette.len() / 3)));
                [0, 1, 2].map(|channel| f64::from(entry(channel).copied().unwrap_or(0)) / 65535.0)
            }
            Some(PhotometricInterpretation::WhiteIsZero) => [1.0 - level(0); 3],
            Some(PhotometricInterpretation::RGB) => [0, 1, 2].map(level),
            Some(PhotometricInterpretation::CMYK) => [0, 1, 2].map(|ink| (1.0 - level(ink)) * (1.0 - level(3))),
            Some(PhotometricInterpretation::YCbCr) => {
                let luma = level(0);
                let [blue, red] = [1, 2].map(|channel| level(channel) - 128.0 / 255.0);
                [luma + 1.402 * red, luma - 0.344_136 * blue - 0.714_136 * red, luma + 1.772 * blue]
            }
            _ => [level(0); 3],
        };
        let alpha = if self.has_alpha { self.samples.get(pixel, self.channels) / self.tags.full_value() } else { 1.0 };
        if self.tags.first_extra_sample == Some(ASSOCIATED_ALPHA) && alpha > 0.0 {
            rgb = rgb.map(|level| level / alpha);
        }
        Rgba([rgb[0], rgb[1], rgb[2], alpha].map(|level| (level * 255.0).round() as u8))
    }
}
