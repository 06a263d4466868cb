//! Reduces labels and sentences to words that can be compared.

use std::collections::HashSet;

pub type Words = HashSet<String>;

const FILLERS: &[&str] = &[
    "a", "an", "and", "are", "as", "at", "by", "for", "from", "has", "in", "is", "it", "of", "on", "or", "the", "to",
    "was", "were", "with", "print", "cat", "value", "e",
];

/// Groups of words that programs and people use for the same thing. Each is normalised to its group's first word.
const SYNONYMS: &[&[&str]] = &[
    &["p", "pr", "pval", "pvalue", "padj", "prob", "fdr", "q", "qvalue"],
    &["sd", "std", "stdev", "deviation"],
    &["se", "err", "error", "stderr", "sem"],
    &["n", "count", "observations", "obs", "nobs", "rows", "entries", "samples", "size"],
    &["mean", "average", "avg", "averaged", "averages"],
    &["min", "minimum", "lowest", "smallest"],
    &["max", "maximum", "highest", "largest"],
    &["coef", "coefficient", "estimate", "slope", "β", "beta"],
    &["intercept", "const"],
    &["r", "r²", "r2", "squared", "correlation", "cor", "corr", "variance"],
    &["quartile", "qu", "iqr", "interquartile", "q1", "q3"],
    &["df", "freedom", "dof"],
    &["missing", "na", "nan", "null"],
];

pub fn extract(text: &str) -> Words {
    let mut words = Words::new();
    for token in text.split(|c: char| !c.is_alphanumeric()).filter(|it| it.contains(char::is_alphabetic)) {
        words.extend(stem(token));
        // R joins a factor to its level, as in `speciesGentoo`.
        let mut pairs = token.char_indices().skip(1).zip(token.chars());
        if let Some(((at, _), _)) = pairs.find(|((_, c), before)| c.is_uppercase() && before.is_lowercase()) {
            words.extend([&token[..at], &token[at..]].into_iter().filter_map(stem));
        }
    }
    // The index in `IL-6` or `sample_12` is what distinguishes it from similar names.
    let names = text.split(|c: char| !c.is_alphanumeric() && c != '-' && c != '_');
    let indexed = names.filter(|it| it.starts_with(char::is_alphabetic) && it.ends_with(|c: char| c.is_ascii_digit()));
    words.extend(indexed.filter(|it| it.contains(['-', '_'])).map(|it| it.replace(['-', '_'], "").to_lowercase()));
    let implied = [("50%", "median"), ("25%", "quartile"), ("75%", "quartile")];
    words.extend(implied.iter().filter(|(label, _)| text.starts_with(label)).filter_map(|(_, word)| stem(word)));
    if words.contains("range") {
        words.extend(["min".to_owned(), "max".to_owned()]);
    }
    words
}

fn stem(token: &str) -> Option<String> {
    let word = token.to_lowercase();
    if FILLERS.contains(&word.as_str()) && token != "A" {
        return None;
    }
    if let Some(group) = SYNONYMS.iter().find(|group| group.contains(&word.as_str())) {
        return Some(group[0].to_owned());
    }
    if !token.chars().skip(1).all(char::is_lowercase) || word.len() < 4 {
        return Some(word);
    }
    Some(["ing", "ed", "s"].iter().find_map(|ending| word.strip_suffix(ending)).unwrap_or(&word).to_owned())
}
