//! Rewrites magics and shell lines as Python that uses the same names.

/// Magics that run the Python which follows them.
const WRAPPERS: &[&str] = &["capture", "prun", "time", "timeit"];

/// `None` for a cell in another language, such as `%%bash`.
pub fn to_python(code: &str) -> Option<String> {
    let mut python = String::new();
    for line in code.lines() {
        let statement = line.trim_start();
        python += &line[..line.len() - statement.len()];
        if let Some(magic) = statement.strip_prefix("%%")
            && python.trim().is_empty()
        {
            match magic.split_whitespace().collect::<Vec<_>>().as_slice() {
                ["capture", .., name] if is_name(name) => python += &format!("{name} = None"),
                [name, ..] if WRAPPERS.contains(name) => {}
                _ => return None,
            }
        } else {
            python += &rewrite(statement).unwrap_or_else(|| statement.into());
        }
        python.push('\n');
    }
    Some(python)
}

fn rewrite(statement: &str) -> Option<String> {
    if let Some((targets, value)) = statement.split_once('=')
        && targets.split(',').all(|target| is_name(target.trim()))
    {
        return Some(format!("{targets}= {}", escape(value.trim_start())?));
    }
    let subject = statement.trim_end().trim_matches('?');
    if subject.len() < statement.trim_end().len() && subject.split('.').all(is_name) {
        return Some(subject.into());
    }
    escape(statement)
}

fn escape(statement: &str) -> Option<String> {
    if let Some(command) = statement.strip_prefix('!').filter(|rest| !rest.starts_with('=')) {
        return Some(interpolated(command));
    }
    let magic = statement.strip_prefix('%').filter(|rest| rest.starts_with(char::is_alphabetic))?;
    let (name, rest) = first_word(magic);
    Some(if WRAPPERS.contains(&name) && !rest.is_empty() { without_options(rest).into() } else { interpolated(rest) })
}

fn without_options(mut rest: &str) -> &str {
    while rest.starts_with('-') {
        let (option, after) = first_word(rest);
        rest = if matches!(option, "-n" | "-r" | "-p" | "-s" | "-l") { first_word(after).1 } else { after };
    }
    rest
}

/// A list of the variables in `$name` and `{name}`, and of the other words as strings.
fn interpolated(command: &str) -> String {
    let variables = command.split(['$', '{']).skip(1).filter_map(|rest| rest.split(|c| !in_name(c)).next());
    let words = command.split_whitespace().map(|word| word.trim_matches(['"', '\'']));
    let items: Vec<_> = (variables.filter(|name| is_name(name)).map(str::to_owned))
        .chain(words.filter(|word| !word.contains(['$', '{'])).map(|word| format!("{word:?}")))
        .collect();
    format!("[{}]", items.join(", "))
}

fn first_word(text: &str) -> (&str, &str) {
    text.split_once(char::is_whitespace).map_or((text, ""), |(word, rest)| (word, rest.trim_start()))
}

fn in_name(c: char) -> bool {
    c.is_alphanumeric() || c == '_'
}

fn is_name(word: &str) -> bool {
    word.starts_with(|c: char| !c.is_numeric()) && word.chars().all(in_name)
}
