//! Sanitises HTML for reports, keeping only tables, plain formatting and MathML.

use std::{
    collections::HashMap,
    io::{self, Read},
    sync::LazyLock,
    time::{Duration, Instant},
};

const TAGS: &str = "table thead tbody tfoot tr th td caption p div pre code b i em strong sub sup small ul ol li dl dt \
    dd h1 h2 h3 h4 h5 h6 blockquote br math mrow mi mn mo ms mtext mspace mfrac msqrt mroot msub msup msubsup munder \
    mover munderover mmultiscripts mprescripts mtable mtr mtd mstyle mpadded mphantom";
const ATTRIBUTES: &str = "colspan rowspan display displaystyle scriptlevel mathvariant stretchy symmetric largeop \
    movablelimits accent accentunder linethickness minsize maxsize lspace rspace form width";
/// These are removed with their content. Any other tag that is not in `TAGS` is replaced by its content.
const REMOVED_WITH_CONTENT: [&str; 6] = ["script", "style", "title", "iframe", "noscript", "textarea"];
/// Parsing takes time that grows with the square of the nesting depth, so it needs a limit.
const TIME_LIMIT: Duration = Duration::from_secs(10);

/// What a Markdown cell can have besides.
const DOCUMENT_TAGS: &str = "a img span hr center u s del ins mark kbd tt details summary figure figcaption";
const ALERT_CLASSES: [&str; 5] = ["alert", "alert-info", "alert-success", "alert-warning", "alert-danger"];

static SANITISER: LazyLock<ammonia::Builder<'static>> = LazyLock::new(plain_sanitiser);
static DOCUMENT_SANITISER: LazyLock<ammonia::Builder<'static>> = LazyLock::new(|| {
    let mut builder = plain_sanitiser();
    builder
        .add_tags(DOCUMENT_TAGS.split(' '))
        .add_generic_attributes(["align"])
        .add_tag_attributes("a", ["href"])
        .add_tag_attributes("img", ["src", "alt", "height"])
        .add_tag_attributes("ol", ["start"])
        .add_allowed_classes("div", ALERT_CLASSES)
        .url_schemes(["http", "https", "mailto", "data"].into())
        .attribute_filter(|tag, name, value| match (tag, name) {
            ("a", "href") if !is_harmless(value) => None,
            // The caller replaces each `src`, and looks for it only after these.
            ("img", "src" | "alt" | "height" | "width") => Some(value.into()),
            ("img", _) => None,
            _ => Some(value.into()),
        });
    builder
});

fn plain_sanitiser() -> ammonia::Builder<'static> {
    let mut builder = ammonia::Builder::empty();
    builder
        .tags(TAGS.split(' ').collect())
        .generic_attributes(ATTRIBUTES.split(' ').collect())
        .tag_attributes(HashMap::new())
        .clean_content_tags(REMOVED_WITH_CONTENT.into());
    builder
}

pub fn is_harmless(url: &str) -> bool {
    ["https://", "http://", "mailto:"].iter().any(|scheme| url.to_lowercase().starts_with(scheme))
}

pub fn escaped(text: &str) -> String {
    text.replace('&', "&amp;").replace('<', "&lt;").replace('>', "&gt;").replace('"', "&quot;")
}

/// Returns safe HTML on a single line, so that it can be put in Markdown too. `None` if parsing took too long.
pub fn sanitised(html: &str) -> Option<String> {
    clean(&SANITISER, html)
}

/// As `sanitised`, but it also keeps links, Jupyter's alert boxes and images. The caller must check each image's `src`.
pub fn sanitised_document(html: &str) -> Option<String> {
    clean(&DOCUMENT_SANITISER, html)
}

fn clean(sanitiser: &ammonia::Builder, html: &str) -> Option<String> {
    let reader = DeadlineReader { bytes: html.as_bytes(), deadline: Instant::now() + TIME_LIMIT };
    let document = sanitiser.clean_from_reader(reader).ok()?;
    Some(on_one_line(document.to_string().trim()))
}

/// Replaces line ends with spaces, or inside `<pre>` with character references.
fn on_one_line(sanitised: &str) -> String {
    let mut line = String::with_capacity(sanitised.len());
    let mut open_pre_tags = 0_usize;
    for piece in sanitised.split_inclusive('<') {
        if line.ends_with('<') && piece.starts_with("pre") {
            open_pre_tags += 1;
        } else if line.ends_with('<') && piece.starts_with("/pre") {
            open_pre_tags = open_pre_tags.saturating_sub(1);
        }
        line += &piece.replace(['\n', '\r'], if open_pre_tags > 0 { "&#10;" } else { " " });
    }
    line
}

/// Fails once the deadline has passed. The parser works on each block as it reads it, so this stops the parser.
struct DeadlineReader<'a> {
    bytes: &'a [u8],
    deadline: Instant,
}

impl Read for DeadlineReader<'_> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        if Instant::now() >= self.deadline {
            return Err(io::ErrorKind::TimedOut.into());
        }
        self.bytes.read(buffer)
    }
}
