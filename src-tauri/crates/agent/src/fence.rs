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
                // Markdown lets the end of the text close a fence. Only one with a closing line after its code is whole.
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
    use proptest::{collection::vec, prelude::*, sample::select, test_runner::RngSeed};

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

    fn pieces() -> impl Strategy<Value = String> {
        let piece = select(&["```", "~~~", "`", "python", "r", "\n", "\n", " ", "    ", "> ", "- ", "数", "x = 1"][..]);
        vec(piece, 0..30).prop_map(|pieces| pieces.concat())
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Default::default() })]

        #[test]
        fn fenced_code_runs_whole_and_only_once_it_is_closed(inside in pieces()) {
            let code = format!("start{inside}end");
            let fence = "`".repeat(code.matches('`').count() + 3);
            let reply = format!("Look:\n{fence}python\n{code}\n{fence}");
            prop_assert_eq!(runnable(&reply), [(Python, code)]);
            for (cut, _) in reply.char_indices() {
                prop_assert_eq!(runnable(&reply[..cut]), [], "cut at {}", cut);
            }
        }

        #[test]
        fn any_reply_yields_only_lines_that_it_holds(reply in pieces()) {
            let reply = format!("- ```r\n  {reply}");
            for (_, code) in runnable(&reply) {
                prop_assert!(!code.is_empty() && code.lines().all(|line| reply.contains(line.trim())));
            }
        }
    }
}
