//! Finds the files that a message mentions: `@path` or `@"path with spaces"`.

const MAX_MENTIONS: usize = 200;
const PATH_BYTES: usize = 1024;
/// A line that starts with one of these makes the `@name` above it a decorator, not a mention.
const DEFINITION_STARTS: [&str; 3] = ["def ", "async def ", "class "];

/// For each mention, the paths that it could mean, longest first. The caller picks the first that exists.
pub(crate) fn candidate_paths(message: &str) -> impl Iterator<Item = Vec<&str>> {
    let mut in_fence = false;
    let lines: Vec<&str> = message.lines().map(str::trim).collect();
    // Goes backwards, so that a decorator above another decorator is recognised too.
    let mut is_decorator = vec![false; lines.len() + 1];
    for (at, pair) in lines.windows(2).enumerate().rev() {
        let is_bare = pair[0].starts_with('@') && !pair[0].split('(').next().is_some_and(|name| name.contains(' '));
        let defines =
            DEFINITION_STARTS.iter().any(|word| pair[1].starts_with(word)) && pair[1].contains([':', '(', '{']);
        is_decorator[at] = is_bare && (defines || is_decorator[at + 1]);
    }
    let prose = lines.into_iter().zip(is_decorator).filter(move |(line, is_decorator)| {
        in_fence ^= (line.starts_with("```") && line.matches("```").count() == 1) || line.starts_with("~~~");
        !in_fence && !is_decorator
    });
    prose.flat_map(|(line, _)| mentions_in_line(line)).take(MAX_MENTIONS)
}

fn mentions_in_line(line: &str) -> impl Iterator<Item = Vec<&str>> {
    // In an e-mail address, or R's `object@slot`, a word comes first.
    let ends_word = |c: char| (c.is_alphanumeric() && !is_unspaced_script(c)) || "._-+%/@".contains(c);
    let at_signs = line.match_indices(['@', '＠']).filter(move |(at, _)| !line[..*at].ends_with(ends_word));
    at_signs.map(|(at, sign)| {
        let rest = &line[at + sign.len()..];
        let rest = &rest[..rest.floor_char_boundary(PATH_BYTES)];
        match rest.strip_prefix(['"', '“', '„']) {
            Some(quoted) => quoted.split_once(['"', '”', '“']).map(|(path, _)| path).into_iter().collect(),
            None => prefixes(rest.split(char::is_whitespace).next().unwrap_or_default()),
        }
    })
}

/// `word`, and each prefix of it that ends where a file name could, longest first.
fn prefixes(word: &str) -> Vec<&str> {
    let can_end = |(at, c): &(usize, char)| match c {
        // "@data.csv.bak" does not mean data.csv.
        '.' | '-' | '_' | '/' | '\\' => !word[at + 1..].starts_with(|c: char| c.is_alphanumeric()),
        _ => !c.is_alphanumeric() || is_unspaced_script(*c),
    };
    let ends = word.char_indices().rev().filter(can_end).map(|(at, _)| at);
    [word.len()].into_iter().chain(ends).filter(|end| *end > 0).map(|end| &word[..end]).collect()
}

/// Whether `c` belongs to a script that puts no space after a name: Thai, Lao, Chinese, Japanese or Korean.
fn is_unspaced_script(c: char) -> bool {
    matches!(c, '\u{e00}'..='\u{eff}' | '\u{2e80}'..)
}
