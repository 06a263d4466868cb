//! Finds what a message may mean as a file: `@path` or `@"path with spaces"`.

const MOST_MENTIONS: usize = 200;
const PATH_BYTES: usize = 1024;
/// What follows a decorator, in Python and in the languages that borrowed them.
const DECORATED: [&str; 3] = ["def ", "async def ", "class "];

/// For each mention, the paths that it could be, the longest first: only the disk knows where a name ends.
pub(crate) fn readings(message: &str) -> impl Iterator<Item = Vec<&str>> {
    let mut in_fence = false;
    let lines: Vec<&str> = message.lines().map(str::trim).collect();
    // From the end, so that each of a stack of decorators knows what it stands on.
    let mut is_decorator = vec![false; lines.len() + 1];
    for (at, pair) in lines.windows(2).enumerate().rev() {
        let is_bare = pair[0].starts_with('@') && !pair[0].split('(').next().is_some_and(|name| name.contains(' '));
        let defines = DECORATED.iter().any(|word| pair[1].starts_with(word)) && pair[1].contains([':', '(', '{']);
        is_decorator[at] = is_bare && (defines || is_decorator[at + 1]);
    }
    let prose = lines.into_iter().zip(is_decorator).filter(move |(line, is_decorator)| {
        in_fence ^= (line.starts_with("```") && line.matches("```").count() == 1) || line.starts_with("~~~");
        !in_fence && !is_decorator
    });
    prose.flat_map(|(line, _)| in_line(line)).take(MOST_MENTIONS)
}

fn in_line(line: &str) -> impl Iterator<Item = Vec<&str>> {
    // In an e-mail address, or R's `object@slot`, a word comes first.
    let ends_word = |c: char| (c.is_alphanumeric() && !joins_words(c)) || "._-+%/@".contains(c);
    let signs = line.match_indices(['@', '＠']).filter(move |(at, _)| !line[..*at].ends_with(ends_word));
    signs.map(|(at, sign)| {
        let rest = &line[at + sign.len()..];
        let rest = &rest[..rest.floor_char_boundary(PATH_BYTES)];
        match rest.strip_prefix(['"', '“', '„']) {
            Some(quoted) => quoted.split_once(['"', '”', '“']).map(|(path, _)| path).into_iter().collect(),
            None => prefixes(rest.split(char::is_whitespace).next().unwrap_or_default()),
        }
    })
}

fn prefixes(word: &str) -> Vec<&str> {
    let can_end = |(at, c): &(usize, char)| match c {
        // "@data.csv.bak" does not mean data.csv.
        '.' | '-' | '_' | '/' | '\\' => !word[at + 1..].starts_with(|c: char| c.is_alphanumeric()),
        _ => !c.is_alphanumeric() || joins_words(*c),
    };
    let ends = word.char_indices().rev().filter(can_end).map(|(at, _)| at);
    [word.len()].into_iter().chain(ends).filter(|end| *end > 0).map(|end| &word[..end]).collect()
}

/// Thai, Chinese, Japanese and Korean put no space after a name.
fn joins_words(c: char) -> bool {
    matches!(c, '\u{e00}'..='\u{eff}' | '\u{2e80}'..)
}
