//! Writes pixels in each format, with the physical size in the file.

use std::io::{Cursor, Write};

use assay_protocol::{Error, FigureFormat, Result};
use base64::{Engine, prelude::BASE64_STANDARD};
use flate2::write::ZlibEncoder;
use image::{DynamicImage, Rgb, RgbImage, RgbaImage, imageops};
use pdf_writer::{Content, Filter, Finish, Name, Pdf, Rect, Ref};
use tiff::{
    encoder::{Compression, Rational, TiffEncoder, colortype::RGB8},
    tags::ResolutionUnit,
};

use super::{
    size::{FigureSize, MM_PER_INCH},
    svg,
};

type Encoded = Result<Vec<u8>, Box<dyn std::error::Error>>;

pub fn encode(image: &DynamicImage, figure_size: FigureSize, format: FigureFormat) -> Result<Vec<u8>> {
    let encoded = match format {
        FigureFormat::Png => png(&resampled(image, figure_size), figure_size.dpi),
        FigureFormat::Tiff => tiff(&on_white(&resampled(image, figure_size)), figure_size.dpi),
        FigureFormat::Pdf => pdf(&on_white(&image.to_rgba8()), figure_size),
        FigureFormat::Svg => wrapped_in_svg(&image.to_rgba8(), figure_size),
    };
    encoded.map_err(|error| Error::unavailable(format!("Could not encode the figure: {error}. Try another format.")))
}

/// Flattens the image onto white, because journals refuse transparency and models see it as black.
pub fn on_white(image: &RgbaImage) -> RgbImage {
    RgbImage::from_fn(image.width(), image.height(), |x, y| {
        let [red, green, blue, alpha] = image.get_pixel(x, y).0;
        Rgb([red, green, blue].map(|value| 255 - (u16::from(255 - value) * u16::from(alpha) / 255) as u8))
    })
}

fn resampled(image: &DynamicImage, figure_size: FigureSize) -> RgbaImage {
    let (across, down) = figure_size.pixels();
    if (image.width(), image.height()) == (across, down) {
        return image.to_rgba8();
    }
    let (width, height) = figure_size.fit(f64::from(image.height()) / f64::from(image.width()));
    // A margin of one pixel is a rounding error, so the image is stretched to fill it.
    let snapped = |length: u32, whole: u32| if length + 1 >= whole { whole } else { length };
    let width = snapped(figure_size.dots(width), across);
    let height = snapped(figure_size.dots(height), down);
    let fitted = image.resize_exact(width, height, imageops::FilterType::CatmullRom).into_rgba8();
    let mut page = RgbaImage::from_pixel(across, down, [255; 4].into());
    imageops::replace(&mut page, &fitted, ((across - width) / 2).into(), ((down - height) / 2).into());
    page
}

fn png(image: &RgbaImage, dpi: u32) -> Encoded {
    let mut bytes = Vec::new();
    let mut encoder = png::Encoder::new(&mut bytes, image.width(), image.height());
    let per_metre = (f64::from(dpi) * 1000.0 / MM_PER_INCH).round() as u32;
    encoder.set_color(png::ColorType::Rgba);
    encoder.set_pixel_dims(Some(png::PixelDimensions { xppu: per_metre, yppu: per_metre, unit: png::Unit::Meter }));
    let mut writer = encoder.write_header()?;
    writer.write_image_data(image)?;
    writer.finish()?;
    Ok(bytes)
}

fn tiff(image: &RgbImage, dpi: u32) -> Encoded {
    let mut bytes = Cursor::new(Vec::new());
    let mut encoder = TiffEncoder::new(&mut bytes)?.with_compression(Compression::Lzw);
    let mut page = encoder.new_image::<RGB8>(image.width(), image.height())?;
    page.resolution(ResolutionUnit::Inch, Rational { n: dpi, d: 1 });
    page.write_data(image)?;
    Ok(bytes.into_inner())
}

fn pdf(image: &RgbImage, figure_size: FigureSize) -> Encoded {
    let [catalog, pages, page_id, picture_id, content_id] = [1, 2, 3, 4, 5].map(Ref::new);
    let (width, height) = figure_size.fit(f64::from(image.height()) / f64::from(image.width()));
    let [page_width, page_height, width, height] =
        [figure_size.width, figure_size.height, width, height].map(|it| it as f32 * 72.0);
    let name = Name(b"Figure");
    let mut pdf = Pdf::new();
    pdf.catalog(catalog).pages(pages);
    pdf.pages(pages).kids([page_id]).count(1);
    let mut page = pdf.page(page_id);
    page.parent(pages).media_box(Rect::new(0.0, 0.0, page_width, page_height)).contents(content_id);
    page.resources().x_objects().pair(name, picture_id);
    page.finish();

    let mut compressor = ZlibEncoder::new(Vec::new(), flate2::Compression::default());
    compressor.write_all(image)?;
    let compressed = compressor.finish()?;
    let mut picture = pdf.image_xobject(picture_id, &compressed);
    picture.filter(Filter::FlateDecode);
    picture.width(image.width().try_into()?).height(image.height().try_into()?).bits_per_component(8);
    picture.color_space().device_rgb();
    picture.finish();

    let mut content = Content::new();
    content.transform([width, 0.0, 0.0, height, (page_width - width) / 2.0, (page_height - height) / 2.0]);
    content.x_object(name);
    pdf.stream(content_id, &content.finish());
    Ok(pdf.finish())
}

fn wrapped_in_svg(image: &RgbaImage, figure_size: FigureSize) -> Encoded {
    let (width, height) = image.dimensions();
    let size = svg::size_attributes(figure_size);
    let data = BASE64_STANDARD.encode(png(image, figure_size.dpi)?);
    let namespaces = r#"xmlns="http://www.w3.org/2000/svg" xmlns:xlink="http://www.w3.org/1999/xlink""#;
    let picture = format!(r#"<image width="{width}" height="{height}" xlink:href="data:image/png;base64,{data}"/>"#);
    Ok(format!("<svg {namespaces} {size} viewBox=\"0 0 {width} {height}\">{picture}</svg>\n").into_bytes())
}
