//! Writes the notes that tell the user what was guessed, skipped or irregular in a table.

use assay_protocol::{ColumnType, Reading};
use encoding_rs::UTF_8;

use super::{
    correction::WHITESPACE,
    delimited::Separator,
    scan::{RaggedRows, Scan},
    source::Format,
    tally::Tally,
    value::Shape,
};

const MAX_COLUMN_NOTES: usize = 5;

/// The settings that the table was read with, which the user can correct.
pub fn reading(scan: &Scan) -> Reading {
    let source = &scan.source;
    let is_free_form = scan.source.is_free_form();
    let mut reading = Reading {
        encoding: source.text().map(|text| text.encoding.name().to_owned()),
        decimal: is_free_form.then(|| if scan.decimal.is_comma { "," } else { "." }.to_owned()),
        skip: is_free_form.then_some(source.layout.skip),
        has_header: is_free_form.then_some(source.layout.header.is_some()),
        ..Reading::default()
    };
    match &source.format {
        Format::Delimited(_, dialect) => {
            let mark = if let Separator::Char(mark) = dialect.separator { Some(mark.to_string()) } else { None };
            reading.separator = Some(mark.unwrap_or_else(|| WHITESPACE.to_owned()));
        }
        Format::Sheet(sheet) => reading.sheet = Some(sheet.name.clone()),
        _ => {}
    }
    reading
}

pub fn notes(scan: &Scan) -> Vec<String> {
    let mut notes = Vec::new();
    if let Some(fault) = &scan.found.fault {
        notes.push(format!("Only the first {} could be read: {fault}.", counted(scan.found.rows, "row")));
    }
    add_format_notes(scan, &mut notes);
    add_row_notes(scan, &mut notes);
    let columns = scan.columns.iter().zip(&scan.found.tallies);
    notes.extend(columns.filter_map(|(c, tally)| column_note(&c.name, c.kind, tally, scan)).take(MAX_COLUMN_NOTES));
    if !scan.found.is_whole {
        notes.push(format!("Types are judged on the first {}.", counted(scan.found.rows, "row")));
    }
    notes
}

fn add_format_notes(scan: &Scan, notes: &mut Vec<String>) {
    if let Some(text) = scan.source.text() {
        if text.is_gzip {
            notes.push("Unpacked from gzip.".to_owned());
        }
        if text.encoding != UTF_8 {
            notes.push(format!("Read as {}.", text.encoding.name()));
        }
        if !scan.found.undecoded.is_empty() {
            notes.push(format!("Some bytes are not {} and show as \u{fffd}.", text.encoding.name()));
        }
    }
    match &scan.source.format {
        Format::Delimited(_, dialect) if scan.columns.len() > 1 => {
            notes.extend(match dialect.separator {
                Separator::Char(',') => None,
                Separator::Char('\t') => Some("Tabs separate the columns.".to_owned()),
                Separator::Char(';') => Some("Semicolons separate the columns.".to_owned()),
                Separator::Char(mark) => Some(format!("{mark:?} separates the columns.")),
                Separator::Spaces | Separator::Gaps => Some("Spaces separate the columns.".to_owned()),
            });
            if !dialect.has_quotes && !dialect.is_aligned() {
                notes.push("A quote is never closed, so quotes are read as ordinary characters.".to_owned());
            }
        }
        Format::Sheet(sheet) if scan.columns.is_empty() => notes.push(format!("The sheet {:?} is empty.", sheet.name)),
        Format::Sheet(sheet) if sheet.all.len() > 1 => {
            notes.push(format!("This is the sheet {:?}, one of {}.", sheet.name, sheet.all.len()));
        }
        _ => {}
    }
    if scan.decimal.is_comma {
        notes.push("The decimal mark is a comma.".to_owned());
    }
}

fn add_row_notes(scan: &Scan, notes: &mut Vec<String>) {
    let layout = &scan.source.layout;
    let found = &scan.found;
    if layout.skip > 0 {
        let first = layout.first_skipped.as_ref().map(|text| format!(", starting with \"{text:.60}\""));
        notes.push(format!(
            "Skipped {} above the table{}.",
            counted(layout.skip.into(), "line"),
            first.unwrap_or_default()
        ));
    }
    if scan.source.is_free_form() && layout.header.is_none() && !scan.columns.is_empty() {
        notes.push("The first row is read as data, not as a header, so the columns are numbered.".to_owned());
    }
    if let Some(units) = &layout.units {
        let units = units.cells().collect::<Vec<_>>().join(" | ");
        notes.push(format!("Skipped the row below the header, which seems to give units: {units:.300}"));
    }
    if found.is_whole
        && found.rows > 1
        && let Some(line) = found.total
    {
        notes.push(format!(
            "The last row (line {line}) seems to sum up the others. It is kept, so leave it out of sums."
        ));
    }
    if layout.has_row_names {
        notes.push("The header is one name short, so the first column is taken for row names.".to_owned());
    }
    let skipped = &found.skipped;
    let kinds =
        [(skipped.blank, "blank row"), (skipped.comments, "comment line"), (skipped.headers, "repeated header")];
    let kinds = kinds.into_iter().filter(|(count, _)| *count > 0);
    notes.extend(kinds.map(|(count, kind)| format!("Skipped {}.", counted(count, kind))));
    if found.is_whole
        && let Some((first, ..)) = found.footer.first()
    {
        let lines = counted(found.footer.len() as u64, "line");
        notes.push(format!("Skipped {lines} below the table, starting with \"{:.60}\".", first.get(0)));
    }
    let mut ragged = |irregular: RaggedRows, which: &str, remark: &str| {
        if irregular.count > 0 {
            let rows = counted(irregular.count, "row");
            let line = irregular.first_line;
            let width = layout.width;
            notes.push(format!("Found {rows} with {which} than {width} cells, first on line {line}. {remark}"));
        }
    };
    ragged(found.short, "fewer", "The last cells are left empty.");
    ragged(found.long, "more", "A separator inside a value may have shifted the cells.");
    if found.tallies.len() > scan.columns.len() {
        notes.push("Dropped what follows the last column: it has no name and no values.".to_owned());
    }
}

fn column_note(name: &str, kind: ColumnType, tally: &Tally, scan: &Scan) -> Option<String> {
    let name = format!("Column \"{name:.60}\"");
    let numbers = tally.numbers();
    let present = tally.present();
    let is_only_guess = !scan.decimal.is_chosen && !scan.found.tallies.iter().any(|t| t.count(&[Shape::Comma]) > 0);
    if kind == ColumnType::Number && tally.has_commas() && is_only_guess {
        return Some(format!("{name} is ambiguous: its commas are read as decimal marks, but may group thousands."));
    }
    let has_semicolons = matches!(&scan.source.format, Format::Delimited(_, d) if d.separator == Separator::Char(';'));
    let is_ambiguous = || !scan.decimal.is_chosen && scan.found.tallies.iter().all(|t| t.count(&[Shape::Point]) == 0);
    if kind == ColumnType::Number && has_semicolons && tally.has_points() && is_ambiguous() {
        return Some(format!("{name} is ambiguous: its points are read as decimal marks, but may group thousands."));
    }
    if kind != ColumnType::Text || present == 0 {
        return None;
    }
    if numbers == present && tally.has_commas() && tally.has_points() {
        return Some(format!("{name} is text: it has both commas and points in its numbers."));
    }
    if numbers == present && (tally.has_commas() || tally.has_points()) {
        let (mark, example) = if tally.has_commas() { ("comma", "1,234") } else { ("point", "1.234") };
        return Some(format!("{name} is text: a {mark}, as in {example}, may group thousands or mark decimals."));
    }
    let (text, line) = tally.first_text.as_ref()?;
    let is_grouped =
        |c: char| c.is_ascii_digit() || matches!(c, ',' | '.' | '\'' | '’' | '-' | ' ' | '\u{a0}' | '\u{202f}');
    let groups = || text.trim().split(|c: char| !c.is_ascii_digit()).filter(|group| !group.is_empty());
    if text.chars().all(is_grouped)
        && text.rfind('-').is_none_or(|at| at == 0)
        && groups().nth(1).is_some_and(|g| g.len() == 3)
    {
        return Some(format!("{name} is text: {text:?} on line {line} seems to have a thousands separator."));
    }
    let lengths: Vec<usize> = text.trim().split(['/', '.', '-']).map(str::len).collect();
    if groups().count() == 3 && matches!(lengths[..], [1 | 2, 1 | 2, 4]) {
        return Some(format!("{name} is text: in a date such as {text:?}, the day or the month may come first."));
    }
    let values = numbers + tally.count(&[Shape::Date]);
    (values * 2 >= present || (values > 0 && !text.contains(char::is_alphabetic)))
        .then(|| format!("{name} is text because of values such as {text:?} on line {line}."))
}

fn counted(count: u64, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}
