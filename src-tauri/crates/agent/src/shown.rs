//! Reads back from a stored note what it showed the model.

use assay_protocol::Language;

const OUTPUT: &str = ". Its output:\n";
const TRACEBACK: &str = "Traceback (most recent call";

#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Shown<'a> {
    /// Of the cell that the model ran last.
    Output(String),
    /// `code` is the start of its code, and `text` all that was told of it.
    UserCell { code: &'a str, text: &'a str },
    /// An attachment, or the description of tables.
    File(&'a str),
}

pub fn shown_in(note: &str) -> Vec<Shown<'_>> {
    let note = note.trim_start_matches("<assay>\n").trim_end_matches("\n</assay>");
    if report_at(note) == Some(0) {
        let Some((verdict, mut output)) = note.split_once(OUTPUT) else { return Vec::new() };
        if !verdict.ends_with(" cell ran") {
            // The error that ended the cell comes last, and its message may have many lines.
            output = output.rsplit_once(TRACEBACK).map_or(output, |(before, _)| before);
        }
        return vec![Shown::Output(without_tracebacks(output))];
    }
    if note.starts_with("The user attached ") {
        return vec![Shown::File(note)];
    }
    let (news, cells) = note.split_once("The user ran ").unwrap_or((note, ""));
    let tables = news.split("\n\n").filter(|part| part.starts_with("Table \"")).map(Shown::File);
    let cells = cells.split("\n---\n").skip(1).map(|text| {
        let code = &text[..report_at(text).unwrap_or(text.len())];
        Shown::UserCell { code: code.split("\n[… ").next().unwrap_or(code).trim_end(), text }
    });
    tables.chain(cells).collect()
}

/// A traceback holds line numbers and code, and no results. Printed lines can land between its own.
fn without_tracebacks(output: &str) -> String {
    let (mut kept, mut is_open, mut is_in_frame) = (String::new(), false, false);
    for line in output.split_inclusive('\n') {
        if let Some((before, _)) = line.split_once(TRACEBACK) {
            kept.push_str(before);
            is_open = true;
            continue;
        }
        let is_of_group = is_open && line.starts_with("  ") && line.trim_start().starts_with(['|', '+']);
        is_in_frame = line.starts_with("  File \"")
            || line.starts_with("  [Previous line repeated ")
            || (is_in_frame && line.starts_with("    "));
        let name = line.split(':').next().unwrap_or(line).trim_end();
        if is_open && !name.contains(' ') && ["Error", "Exception"].iter().any(|end| name.ends_with(*end)) {
            is_open = false;
        } else if !is_in_frame && !is_of_group {
            kept.push_str(line);
        }
    }
    kept
}

fn report_at(text: &str) -> Option<usize> {
    Language::ALL.into_iter().filter_map(|language| text.find(&format!("The {language} cell "))).min()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_tracebacks_are_left_out_of_an_output() {
        let start = format!("{TRACEBACK} last):\n  File \"<cell 1>\", line 2, in <module>\n    1 / 0\n");
        let cases = [
            ("ran", format!("a 1\n{start}KeyError: 7\n     b\n0  2"), "a 1\n     b\n0  2"),
            ("ran", format!("{start}a 1\nKeyError: 7\nb 2"), "a 1\nb 2"),
            ("failed: 8", format!("{start}KeyError: 7\na 1\n{start}Odd: 8\nand 9"), "a 1\n"),
        ];
        for (verdict, output, kept) in cases {
            let note = format!("The Python cell {verdict}{OUTPUT}{output}");
            assert_eq!(shown_in(&note), [Shown::Output(kept.to_owned())]);
        }
    }
}
