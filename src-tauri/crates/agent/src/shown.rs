//! Reads back from a stored note what it showed the model.

use assay_protocol::Language;

const OUTPUT: &str = ". Its output:\n";

#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Shown<'a> {
    /// Of the cell that the model ran last.
    Output(&'a str),
    /// `code` is the start of its code, and `text` all that was told of it.
    UserCell { code: &'a str, text: &'a str },
    /// An attachment, or the description of tables.
    File(&'a str),
}

pub fn shown_in(note: &str) -> Vec<Shown<'_>> {
    let note = note.trim_start_matches("<assay>\n").trim_end_matches("\n</assay>");
    if report_at(note) == Some(0) {
        // A traceback holds line numbers and code, and no results.
        let output = note.split_once(OUTPUT).and_then(|(_, all)| all.split("Traceback (most recent call").next());
        return output.map(Shown::Output).into_iter().collect();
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

fn report_at(text: &str) -> Option<usize> {
    Language::ALL.into_iter().filter_map(|language| text.find(&format!("The {language} cell "))).min()
}
