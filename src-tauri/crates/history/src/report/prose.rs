//! Makes Markdown from users and models safe: its HTML is shown as text, and nothing in it loads from the network.

use std::ops::Range;

use pulldown_cmark::{CodeBlockKind, Event, Options, Parser, Tag, TagEnd};
use pulldown_latex::{RenderConfig, Storage, config::DisplayMode};

use super::markup::{escaped, is_harmless, sanitised};

/// A longer formula, or one with more groups, is shown as its source.
const FORMULA_BYTES: usize = 4000;
const FORMULA_GROUPS: usize = 200;
const DOLLAR_PASSES: usize = 50;

/// Returns the URL that an image has in the report, if it can be shown.
pub type Images<'a> = dyn FnMut(&str) -> Option<String> + 'a;

pub fn parser(markdown: &str) -> Parser<'_> {
    Parser::new_ext(markdown, Options::ENABLE_TABLES | Options::ENABLE_STRIKETHROUGH | Options::ENABLE_MATH)
}

/// Escapes each `$` that opens no maths by the window's rule (`ui/src/shared/markdown/maths.ts`), as in `df$x` and `$3-$4`.
fn with_plain_dollars(markdown: &str) -> String {
    let mut text = markdown.to_owned();
    // Repeat, because the dollar that closed a false pair may open another pair.
    for _ in 0..DOLLAR_PASSES {
        let mut changed = String::new();
        let mut copied = 0;
        for (event, span) in parser(&text).into_offset_iter() {
            let Event::InlineMath(tex) = event else { continue };
            let follows_word =
                text[..span.start].ends_with(|character: char| character.is_ascii_alphanumeric() || character == '_');
            let touches = follows_word || text[span.end..].starts_with(|character: char| character.is_ascii_digit());
            let is_plain = (touches && !tex.starts_with(['^', '_', '\\'])) || tex.contains(['`', '\n']);
            if is_plain && span.start >= copied {
                changed.extend([&text[copied..span.start], "\\"]);
                copied = span.start;
                // This false formula took a backtick from a code span, so the code spans after it were misread.
                if tex.contains('`') {
                    break;
                }
            }
        }
        if changed.is_empty() {
            break;
        }
        text = changed + &text[copied..];
    }
    text
}

/// Where the code and the maths lie, in order.
pub fn verbatim_spans(markdown: &str) -> impl Iterator<Item = Range<usize>> {
    let is_verbatim = |event: &Event| {
        matches!(event, Event::Code(_) | Event::Start(Tag::CodeBlock(_)) | Event::InlineMath(_) | Event::DisplayMath(_))
    };
    parser(markdown).into_offset_iter().filter(move |(event, _)| is_verbatim(event)).map(|(_, span)| span)
}

/// Many models write maths between `\(` and `\)`, or `\[` and `\]`.
pub fn with_dollars(markdown: &str) -> String {
    let mut text = with_plain_dollars(markdown);
    for (open, close, dollars) in [("\\(", "\\)", "$"), ("\\[", "\\]", "$$")] {
        let spans = verbatim_spans(&text);
        let mut changed = String::new();
        let mut copied = 0;
        for span in spans.chain(std::iter::once(text.len()..text.len())) {
            let mut pieces = text.get(copied..span.start).unwrap_or_default().split(open);
            changed.extend(pieces.next());
            for piece in pieces {
                // `\[1\]` is a citation in escaped brackets.
                match piece.split_once(close).filter(|(tex, _)| dollars == "$" || tex.contains(['\\', '=', '^', '_'])) {
                    Some((tex, rest)) => changed.extend([dollars, tex.trim(), dollars, rest]),
                    None => changed.extend([open, piece]),
                }
            }
            copied = span.end;
            changed += &text[span];
        }
        text = changed;
    }
    text
}

pub fn to_html(markdown: &str, images: &mut Images) -> String {
    let markdown = &with_dollars(markdown);
    // The end tag to write for each open link or image, or `None` if its start tag was dropped.
    let mut ends = Vec::new();
    let events = parser(markdown).filter_map(|event| match event {
        Event::InlineHtml(text) if matches!(&*text, "<br>" | "<br/>" | "<br />") => Some(Event::HardBreak),
        Event::InlineHtml(text) if matches!(&*text, "<sub>" | "</sub>" | "<sup>" | "</sup>") => {
            Some(Event::InlineHtml(text))
        }
        Event::Html(text) | Event::InlineHtml(text) => Some(Event::Text(text)),
        Event::Start(Tag::HtmlBlock) => Some(Event::Start(Tag::Paragraph)),
        Event::End(TagEnd::HtmlBlock) => Some(Event::End(TagEnd::Paragraph)),
        Event::InlineMath(tex) => Some(Event::InlineHtml(formula(&tex, DisplayMode::Inline).into())),
        Event::DisplayMath(tex) => Some(Event::InlineHtml(formula(&tex, DisplayMode::Block).into())),
        Event::Start(tag @ (Tag::Link { .. } | Tag::Image { .. })) => {
            let shown = match tag {
                Tag::Image { link_type, dest_url, title, id } => Some(match images(&dest_url) {
                    Some(url) => Tag::Image { link_type, dest_url: url.into(), title, id },
                    None => Tag::Link { link_type, dest_url, title, id },
                }),
                link => Some(link),
            };
            let shown = shown.filter(|tag| !matches!(tag, Tag::Link { dest_url, .. } if !is_harmless(dest_url)));
            ends.push(shown.as_ref().map(Tag::to_end));
            shown.map(Event::Start)
        }
        Event::End(TagEnd::Link | TagEnd::Image) => ends.pop().flatten().map(Event::End),
        other => Some(other),
    });
    let mut html = String::new();
    pulldown_cmark::html::push_html(&mut html, events);
    html
}

pub fn formula(tex: &str, display_mode: DisplayMode) -> String {
    let source = || format!("<code>{}</code>", escaped(tex));
    // A macro can expand without end.
    let has_macros = ["\\def", "\\let", "\\futurelet", "command"].iter().any(|word| tex.contains(word));
    if has_macros || tex.len() > FORMULA_BYTES || tex.matches(['{', '\\']).count() > FORMULA_GROUPS {
        return source();
    }
    let render = || {
        let storage = Storage::new();
        let events = pulldown_latex::Parser::new(tex, &storage).collect::<Result<Vec<_>, _>>().ok()?;
        let mut mathml = String::new();
        let config = RenderConfig { display_mode, ..RenderConfig::default() };
        pulldown_latex::push_mathml(&mut mathml, events.into_iter().map(Ok::<_, std::fmt::Error>), config).ok()?;
        sanitised(&mathml)
    };
    std::panic::catch_unwind(render).ok().flatten().unwrap_or_else(source)
}

/// Returns the same Markdown, with only its unsafe parts rewritten.
pub fn to_markdown(markdown: &str, images: &mut Images) -> String {
    let markdown = &with_dollars(markdown);
    let mut safe = String::new();
    let mut copied = 0;
    for (event, range) in parser(markdown).into_offset_iter() {
        if range.start < copied {
            continue;
        }
        let source = &markdown[range.clone()];
        let label = || plain(source.trim_start_matches(['!', '[']).split(']').next().unwrap_or_default());
        let rewritten = match event {
            Event::Html(_) => plain(source),
            Event::InlineHtml(tag) if !matches!(&*tag, "<br>" | "<sub>" | "</sub>" | "<sup>" | "</sup>") => {
                plain(source)
            }
            Event::Start(Tag::Image { dest_url, .. }) => match images(&dest_url) {
                Some(url) => format!("![{}]({})", label(), address(&url)),
                None if is_harmless(&dest_url) => format!("[{}]({})", label(), address(&dest_url)),
                None => label(),
            },
            Event::Start(Tag::Link { dest_url, .. }) if dest_url.contains(':') && !is_harmless(&dest_url) => label(),
            Event::Start(Tag::CodeBlock(CodeBlockKind::Fenced(_))) if range.end == markdown.len() => {
                // Close a code fence that was left open, or it would swallow what follows.
                let mark: String = source.chars().take_while(|character| matches!(character, '`' | '~')).collect();
                let is_closed = source.lines().skip(1).last().is_some_and(|line| line.contains(&mark));
                if is_closed || !(range.start == 0 || markdown[..range.start].ends_with('\n')) {
                    continue;
                }
                format!("{}\n{mark}", source.trim_end())
            }
            _ => continue,
        };
        safe.extend([&markdown[copied..range.start], &rewritten]);
        copied = range.end;
    }
    safe + &markdown[copied..]
}

pub fn address(url: &str) -> String {
    url.chars()
        .map(
            |character| {
                if " ()<>\\\n".contains(character) { format!("%{:02X}", character as u8) } else { character.into() }
            },
        )
        .collect()
}

/// Escapes plain text, so that Markdown shows it literally.
pub fn plain(text: &str) -> String {
    let one = |character| match character {
        '<' => "&lt;".to_owned(),
        '&' => "&amp;".to_owned(),
        '\\' | '`' | '*' | '_' | '[' | ']' | '#' | '$' | '|' | '~' => format!("\\{character}"),
        _ => character.to_string(),
    };
    text.chars().map(one).collect()
}

pub fn quoted(question: &str) -> String {
    format!("> **Question:** {}", plain(question.trim()).replace(['\n', '\r'], "  \n> "))
}
