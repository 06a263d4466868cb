//! Completes a name from those that a sleeping kernel saved, so that typing does not wake it.

use assay_protocol::{Completions, Language, Suggestion};

const MAX_MATCHES: usize = 500;

/// `cursor` counts code points. Members are not known, so nothing is offered after `.`, `$`, `@` or `::`.
pub fn complete_saved_names(names: Vec<String>, language: Language, code: &str, cursor: u32) -> Completions {
    let before: String = code.chars().take(cursor as usize).collect();
    let is_in_name = |c: char| c.is_alphanumeric() || c == '_' || (c == '.' && language == Language::R);
    let (context, prefix) = before.split_at(before.trim_end_matches(is_in_name).len());
    let member_marks: &[&str] = if language == Language::R { &["$", "@", "::"] } else { &["."] };
    let line = context.rsplit('\n').next().unwrap_or_default();
    if names.is_empty() || member_marks.iter().any(|mark| context.ends_with(mark)) || ends_outside_code(line) {
        return Completions::default();
    }
    let matching = names.into_iter().filter(|name| name.starts_with(prefix) && name.chars().all(is_in_name));
    Completions {
        start: context.chars().count() as u32,
        end: before.chars().count() as u32,
        matches: matching.take(MAX_MATCHES).map(|text| Suggestion { text, kind: "variable".to_owned() }).collect(),
    }
}

/// Whether the line ends inside a string or a comment.
fn ends_outside_code(line: &str) -> bool {
    let mut open_quote = None;
    let mut characters = line.chars();
    while let Some(character) = characters.next() {
        match (open_quote, character) {
            (None, '#') => return true,
            (None, '"' | '\'') => open_quote = Some(character),
            (Some(_), '\\') => _ = characters.next(),
            (Some(quote), _) if quote == character => open_quote = None,
            _ => {}
        }
    }
    open_quote.is_some()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn offered(language: Language, code: &str) -> Vec<String> {
        let names = ["dose", "dose.mg", "dose two", "größe"].map(String::from).into();
        let found = complete_saved_names(names, language, code, u32::MAX);
        found.matches.into_iter().map(|found| found.text).collect()
    }

    #[test]
    fn names_are_offered_in_code_only() {
        assert_eq!(offered(Language::Python, "f('#', do"), ["dose"]);
        assert_eq!(offered(Language::R, "1:do"), ["dose", "dose.mg"]);
        assert_eq!(offered(Language::R, "dose."), ["dose.mg"]);
        for code in ["trial.do", "# do", "'it\\'s do"] {
            assert!(offered(Language::Python, code).is_empty(), "{code}");
        }
        assert!(offered(Language::R, "trial$do").is_empty());
    }

    #[test]
    fn offsets_count_code_points() {
        let found = complete_saved_names(vec!["größe".into()], Language::Python, "é + grö + 1", 7);
        assert_eq!((found.start, found.end, found.matches.len()), (4, 7, 1));
    }
}
