//! Names a session after its first cell, until it has a name of its own.

use std::path::Path;

use assay_protocol::Language;
use assay_versions::dataflow;

const LISTED_NAMES: usize = 3;
/// The start of a cell says enough, and a pasted table can be megabytes long.
const READ_BYTES: usize = 4096;

/// The cell's first comment; or else its language, with the file that it names or the variables or packages that it has.
pub fn of_code(language: Language, code: &str) -> String {
    let code = &code[..code.floor_char_boundary(READ_BYTES)];
    let first_line = code.lines().map(str::trim).find(|line| !line.is_empty()).unwrap_or_default();
    let comment = first_line.strip_prefix('#').map(|text| text.trim_matches(['#', '%', '-', '=', ' ']));
    if let Some(comment) = comment.filter(|text| text.starts_with(char::is_alphanumeric) && !text.contains("coding:")) {
        return comment.to_owned();
    }
    let names = dataflow::names(language, code);
    let file = names.literals.iter().find_map(|text| file_name(text));
    let variables = names.effects.binds.difference(&names.imports).filter(|name| !name.starts_with('_'));
    let mut subjects: Vec<&str> = file.map_or_else(|| variables.map(String::as_str).collect(), |file| vec![file]);
    if subjects.is_empty() {
        subjects.extend(names.packages.iter().map(String::as_str));
    }
    subjects.truncate(LISTED_NAMES);
    let about = if subjects.is_empty() { String::new() } else { format!(": {}", subjects.join(", ")) };
    format!("{language} notebook{about}")
}

fn file_name(text: &str) -> Option<&str> {
    let path = Path::new(text);
    let ending = path.extension()?.to_str()?;
    let is_ending =
        ending.len() <= 8 && ending.starts_with(char::is_alphabetic) && ending.chars().all(char::is_alphanumeric);
    if is_ending && !text.contains(['\n', '?', '{']) { path.file_name()?.to_str() } else { None }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_cell_is_named_by_its_comment_its_file_its_variables_or_its_packages() {
        for (language, code, name) in [
            (Language::Python, "\n# Dose response ----\nx = 1", "Dose response"),
            (Language::Python, "import pandas\nt = pandas.read_csv('data/trial.csv')", "Python notebook: trial.csv"),
            (Language::R, "fit <- lm(y ~ x)", "R notebook: fit"),
            (Language::Python, "import numpy as np", "Python notebook: numpy"),
            (Language::Python, "print('0.5')", "Python notebook"),
        ] {
            assert_eq!(of_code(language, code), name);
        }
    }
}
