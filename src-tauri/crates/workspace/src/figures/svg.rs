//! Reads and sets the size of an SVG, and leaves the rest of its text alone.

use std::{ops::Range, sync::LazyLock};

use assay_protocol::{Error, Result};
use regex::Regex;

use super::size::{FigureSize, MM_PER_INCH};

const PIXELS_PER_INCH: f64 = 96.0;
const UNITS_PER_INCH: [(&str, f64); 7] =
    [("px", 96.0), ("pt", 72.0), ("pc", 6.0), ("mm", 25.4), ("cm", 2.54), ("in", 1.0), ("", 96.0)];

static ROOT: LazyLock<Option<Regex>> = LazyLock::new(|| {
    let prolog = r"\A\u{feff}?(?:\s|<\?.*?\?>|<!--.*?-->|<!DOCTYPE[^>\[]*(?:\[.*?\])?\s*>)*";
    Regex::new(&format!(r#"(?s){prolog}<svg((?:\s+[^\s=>]+\s*=\s*(?:"[^"]*"|'[^']*'))*)\s*/?>"#)).ok()
});
static ATTRIBUTE: LazyLock<Option<Regex>> = LazyLock::new(|| Regex::new(r#"([^\s=]+)\s*=\s*("[^"]*"|'[^']*')"#).ok());

/// The outermost element's attributes.
struct Root<'a> {
    span: Range<usize>,
    /// Values keep their quotes.
    attributes: Vec<(&'a str, &'a str)>,
}

impl<'a> Root<'a> {
    fn of(text: &'a str) -> Option<Self> {
        let all = ROOT.as_ref()?.captures(text)?.get(1)?;
        let pairs = ATTRIBUTE.as_ref()?.captures_iter(all.as_str()).map(|found| found.extract().1.into());
        Some(Self { span: all.range(), attributes: pairs.collect() })
    }

    fn get(&self, name: &str) -> Option<&'a str> {
        self.attributes.iter().find(|pair| pair.0 == name).map(|(_, value)| value.trim_matches(['"', '\'', ' ']))
    }

    fn inches(&self, name: &str) -> Option<f64> {
        let value = self.get(name)?;
        let read = |(unit, count): &(&str, f64)| Some(value.strip_suffix(unit)?.parse::<f64>().ok()? / count);
        UNITS_PER_INCH.iter().find_map(read)
    }

    fn size(&self) -> Option<(f64, f64)> {
        let from_view = || {
            let mut numbers = self.get("viewBox")?.split([' ', ',']).filter_map(|number| number.parse::<f64>().ok());
            Some((numbers.nth(2)? / PIXELS_PER_INCH, numbers.next()? / PIXELS_PER_INCH))
        };
        let is_valid = |&(width, height): &(f64, f64)| [width, height].iter().all(|it| it.is_finite() && *it > 0.0);
        self.inches("width").zip(self.inches("height")).filter(is_valid).or_else(from_view).filter(is_valid)
    }
}

pub fn is_svg(text: &str) -> bool {
    Root::of(text).is_some()
}

/// The SVG's size in inches. If it states none, this is the size that browsers give it.
pub fn size(text: &str) -> (f64, f64) {
    Root::of(text).and_then(|root| root.size()).unwrap_or((300.0 / PIXELS_PER_INCH, 150.0 / PIXELS_PER_INCH))
}

pub fn resized(text: &str, figure_size: FigureSize) -> Result<String> {
    let root = Root::of(text).ok_or_else(|| Error::invalid("The figure is not an SVG."))?;
    let kept = root.attributes.iter().filter(|(name, _)| !matches!(*name, "width" | "height"));
    let mut attributes: Vec<String> = kept.map(|(name, value)| format!("{name}={value}")).collect();
    attributes.push(size_attributes(figure_size));
    if root.get("viewBox").is_none() {
        let (width, height) = size(text);
        attributes.push(format!(r#"viewBox="0 0 {:.3} {:.3}""#, width * PIXELS_PER_INCH, height * PIXELS_PER_INCH));
    }
    if root.get("xmlns").is_none() {
        attributes.push(r#"xmlns="http://www.w3.org/2000/svg""#.to_owned());
    }
    Ok(format!("{} {}{}", &text[..root.span.start], attributes.join(" "), &text[root.span.end..]))
}

pub fn size_attributes(figure_size: FigureSize) -> String {
    format!(r#"width="{:.2}mm" height="{:.2}mm""#, figure_size.width * MM_PER_INCH, figure_size.height * MM_PER_INCH)
}
