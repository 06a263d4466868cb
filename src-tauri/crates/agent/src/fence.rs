//! Finds the code in a reply.

use assay_protocol::Language;
use pulldown_cmark::{CodeBlockKind, Event, Parser, Tag, TagEnd};

/// Every closed fence that is labelled with one of our languages, in order.
pub fn runnable(reply: &str) -> Vec<(Language, String)> {
    let mut found = Vec::new();
    let mut open: Option<(Language, String, usize)> = None;
    for (event, range) in Parser::new(reply).into_offset_iter() {
        match (event, &mut open) {
            (Event::Start(Tag::CodeBlock(CodeBlockKind::Fenced(info))), _) => {
                open = language(&info).map(|language| (language, String::new(), range.end));
            }
            (Event::Text(text), Some((_, code, code_end))) => {
                code.push_str(&text);
                *code_end = range.end;
            }
            (Event::End(TagEnd::CodeBlock), Some((language, code, code_end))) => {
                // Markdown lets the end of the text close a fence. A closing line lies past the code.
                if reply[*code_end..range.end].contains(['`', '~']) && !code.trim().is_empty() {
                    found.push((*language, code.trim_end().to_owned()));
                }
                open = None;
            }
            _ => {}
        }
    }
    found
}

fn language(info: &str) -> Option<Language> {
    let label = info.trim_start_matches('{').split([' ', '\t', ',', '}']).next()?;
    match &*label.to_ascii_lowercase() {
        "python" | "python3" | "py" => Some(Language::Python),
        "r" => Some(Language::R),
        _ => None,
    }
}

#[cfg(test)]
mod tests {
    use assay_protocol::Language::{Python, R};

    use super::*;

    #[test]
    fn only_closed_and_labelled_fences_run() {
        let cases = [
            ("Look:\n```python\nx = 1\n```\nDone", Some((Python, "x = 1"))),
            ("```R\r\nx <- 1\r\n```", Some((R, "x <- 1"))),
            ("```{r setup, echo=FALSE}\nx\n```", Some((R, "x"))),
            ("~~~py\nx\n~~~", Some((Python, "x"))),
            ("1. First:\n   ```python\n   if x:\n       y\n   ```", Some((Python, "if x:\n    y"))),
            ("````python\ns = '''\n```\n'''\n````", Some((Python, "s = '''\n```\n'''"))),
            ("```text\na\n```\n```r\nb\n```\n```python\nc\n```", Some((R, "b"))),
            ("```python\nx = 1\n", None),
            ("````python\nx = 1\n```", None),
            ("```python\n\n```", None),
            ("```\nx\n```", None),
            ("```rust\nx\n```", None),
            ("````markdown\n```python\nx\n```\n````", None),
        ];
        for (reply, expected) in cases {
            let found = runnable(reply);
            assert_eq!(found.first().map(|(language, code)| (*language, &**code)), expected, "{reply:?}");
        }
    }
}
