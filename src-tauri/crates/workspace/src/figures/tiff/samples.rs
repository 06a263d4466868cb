//! Reads the numbers of a TIFF's first page as they are stored.

use std::io::Cursor;

use tiff::{
    ColorType, TiffError, TiffResult,
    decoder::{Decoder, DecodingResult, Limits},
    tags::{PhotometricInterpretation, Tag},
};

const MAX_DECODED_BYTES: usize = 512 << 20;

pub struct Samples {
    pub color: ColorType,
    pub pixels: usize,
    pub per_pixel: usize,
    is_planar: bool,
    values: DecodingResult,
}

impl Samples {
    /// The decoder refuses palettes and depths such as 12 bits, and inverts "white is zero". It is therefore told that
    /// such a page is plain grey, or a page of single bits, and hands over the stored values.
    pub fn read(mut bytes: Vec<u8>, photometric: Option<PhotometricInterpretation>, bits: u8) -> TiffResult<Self> {
        let mut decoder = Decoder::new(Cursor::new(&bytes))?;
        let (width, height) = decoder.dimensions()?;
        let tile_width = decoder.find_tag_unsigned::<u32>(Tag::TileWidth)?;
        let stored_per_pixel = decoder.find_tag_unsigned::<u16>(Tag::SamplesPerPixel)?.unwrap_or(1);
        let directory = decoder.ifd_pointer().map_or(0, |pointer| pointer.0 as usize);

        if matches!(photometric, Some(PhotometricInterpretation::RGBPalette | PhotometricInterpretation::WhiteIsZero)) {
            let grey = PhotometricInterpretation::BlackIsZero.to_u16();
            set_tag(&mut bytes, directory, Tag::PhotometricInterpretation, grey.into());
        }
        let is_packed = matches!(bits, 1..=7 | 9..=15) && stored_per_pixel == 1;
        if is_packed {
            set_tag(&mut bytes, directory, Tag::BitsPerSample, 1);
            set_tag(&mut bytes, directory, Tag::ImageWidth, width.saturating_mul(bits.into()));
            if let Some(tile_width) = tile_width {
                set_tag(&mut bytes, directory, Tag::TileWidth, tile_width.saturating_mul(bits.into()));
            }
        }

        let mut limits = Limits::default();
        limits.decoding_buffer_size = MAX_DECODED_BYTES;
        limits.intermediate_buffer_size = MAX_DECODED_BYTES;
        let mut decoder = Decoder::new(Cursor::new(&bytes))?.with_limits(limits);
        let color = decoder.colortype()?;
        let mut values = DecodingResult::U8(Vec::new());
        let layout = decoder.read_image_to_buffer(&mut values)?;
        if values.as_buffer(0).as_bytes().len() < layout.complete_len {
            return Err(TiffError::LimitsExceeded);
        }
        if is_packed {
            values = DecodingResult::U16(unpack(values.as_buffer(0).as_bytes(), width as usize, bits.into()));
        } else if bits < 8 {
            return Err(TiffError::UnsupportedError(tiff::TiffUnsupportedError::UnsupportedColorType(color)));
        }
        let pixels = width as usize * height as usize;
        Ok(Self { color, pixels, per_pixel: color.num_samples().into(), is_planar: layout.planes > 1, values })
    }

    pub fn get(&self, pixel: usize, channel: usize) -> f64 {
        let at = if self.is_planar { channel * self.pixels + pixel } else { pixel * self.per_pixel + channel };
        let value = match &self.values {
            DecodingResult::U8(all) => all.get(at).map(|value| f64::from(*value)),
            DecodingResult::U16(all) => all.get(at).map(|value| f64::from(*value)),
            DecodingResult::U32(all) => all.get(at).map(|value| f64::from(*value)),
            DecodingResult::U64(all) => all.get(at).map(|value| *value as f64),
            DecodingResult::I8(all) => all.get(at).map(|value| f64::from(*value)),
            DecodingResult::I16(all) => all.get(at).map(|value| f64::from(*value)),
            DecodingResult::I32(all) => all.get(at).map(|value| f64::from(*value)),
            DecodingResult::I64(all) => all.get(at).map(|value| *value as f64),
            DecodingResult::F16(all) => all.get(at).map(|value| value.to_f64()),
            DecodingResult::F32(all) => all.get(at).map(|value| f64::from(*value)),
            DecodingResult::F64(all) => all.get(at).copied(),
        };
        value.unwrap_or(f64::NAN)
    }
}

/// Each row starts at a whole byte, and each value has its highest bit first.
fn unpack(packed: &[u8], width: usize, bits: usize) -> Vec<u16> {
    let value = |row: &[u8], x: usize| {
        (x * bits..(x + 1) * bits).fold(0, |value, bit| (value << 1) | u16::from((row[bit / 8] >> (7 - bit % 8)) & 1))
    };
    let rows = packed.chunks_exact((width * bits).div_ceil(8));
    rows.flat_map(|row| (0..width).map(move |x| value(row, x))).collect()
}

/// Overwrites a tag's entry with one 32-bit number. The decoder must already have read this directory.
fn set_tag(bytes: &mut [u8], directory: usize, tag: Tag, value: u32) {
    const LONG: u64 = 4;
    let is_big_endian = bytes.starts_with(b"MM");
    let is_bigtiff = bytes[2..4].contains(&b'+');
    let (count_size, field_size) = if is_bigtiff { (8, 8) } else { (2, 4) };
    let encode = |number: u64, size: usize| {
        if is_big_endian { number.to_be_bytes()[8 - size..].to_vec() } else { number.to_le_bytes()[..size].to_vec() }
    };

    let Some((count, entries)) = bytes.get_mut(directory..).and_then(|rest| rest.split_at_mut_checked(count_size))
    else {
        return;
    };
    let push = |number: usize, byte: &u8| (number << 8) | usize::from(*byte);
    let count = if is_big_endian { count.iter().fold(0, push) } else { count.iter().rev().fold(0, push) };
    let name = encode(tag.to_u16().into(), 2);
    let mut entry = [name.clone(), encode(LONG, 2), encode(1, field_size), encode(value.into(), 4)].concat();
    entry.resize(4 + 2 * field_size, 0);
    for old in entries.chunks_exact_mut(entry.len()).take(count).filter(|old| old.starts_with(&name)) {
        old.copy_from_slice(&entry);
    }
}
