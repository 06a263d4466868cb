//! The options of an R Markdown or Quarto chunk, which a cell keeps in `#|` lines above its code.
//!
//! Those from the chunk's header come first, as R's arguments. The chunk's own `#|` lines follow, usually as YAML.

use std::{collections::BTreeMap, sync::LazyLock};

use regex::Regex;
use serde_yaml_ng::Value;

/// A cell that was a chunk has an id that starts with this.
pub const CHUNK_ID_PREFIX: &str = "assay-chunk-";

/// Each option's name, with its value as R code.
pub type ChunkOptions = BTreeMap<String, String>;

/// Formatters turn `#|` into `# |`, which Quarto reads too.
static OPTION_MARK: LazyLock<Result<Regex, regex::Error>> = LazyLock::new(|| Regex::new(r"^# ?\| ?"));

/// A cell's text, in its three parts.
pub struct ChunkText<'a> {
    /// Options in the form `label, echo=FALSE`, on one line.
    pub arguments: String,
    /// Options in the form `echo: false`, without their `#|`.
    pub yaml: Vec<String>,
    pub body: &'a str,
}

impl<'a> ChunkText<'a> {
    pub fn new(code: &'a str) -> Self {
        let mut text = Self { arguments: String::new(), yaml: Vec::new(), body: code };
        for line in code.split_inclusive('\n') {
            let Some(mark) = OPTION_MARK.as_ref().ok().and_then(|mark| mark.find(line)) else { break };
            let content = line[mark.end()..].trim_end();
            let starts_yaml =
                content.split_whitespace().next().is_some_and(|word| word.ends_with(':') && !word.contains('='));
            if starts_yaml || !text.yaml.is_empty() {
                text.yaml.push(content.to_owned());
            } else if !content.trim_start().starts_with('#') {
                text.arguments = format!("{} {}", text.arguments, content.trim()).trim().to_owned();
            }
            text.body = &text.body[line.len()..];
        }
        text
    }

    pub fn has_options(&self) -> bool {
        !self.arguments.is_empty() || !self.yaml.is_empty()
    }

    /// An error says why the YAML cannot be read.
    pub fn options(&self) -> Result<ChunkOptions, String> {
        let mut options = ChunkOptions::new();
        for argument in split_arguments(&self.arguments) {
            match argument.split_once('=') {
                Some((name, value)) => options.insert(unquoted(name).to_owned(), value.trim().to_owned()),
                None => options.insert("label".to_owned(), r_string(unquoted(argument))),
            };
        }
        let yaml: Value = serde_yaml_ng::from_str(&self.yaml.join("\n")).map_err(|error| error.to_string())?;
        for (name, value) in yaml.as_mapping().into_iter().flatten() {
            options.extend(name.as_str().map(|name| (name.replace('-', "."), r_value(value))));
        }
        Ok(options)
    }

    /// Sets a logical option, in the form of the chunk's other options.
    pub(super) fn set(&mut self, name: &str, value: bool) {
        let is_other = |argument: &&str| argument.split_once('=').is_none_or(|(own, _)| unquoted(own) != name);
        let mut arguments: Vec<String> =
            split_arguments(&self.arguments).into_iter().filter(is_other).map(str::to_owned).collect();
        if self.yaml.is_empty() && !self.arguments.is_empty() {
            arguments.push(format!("{name}={}", r_value(&Value::Bool(value))));
        } else {
            self.yaml.retain(|line| line.split_once(':').is_none_or(|(own, _)| own != name));
            self.yaml.insert(0, format!("{name}: {value}"));
        }
        self.arguments = arguments.join(", ");
    }
}

/// The value of R code that is just `TRUE` or `FALSE`.
pub fn literal_flag(code: &str) -> Option<bool> {
    match code {
        "TRUE" | "T" => Some(true),
        "FALSE" | "F" => Some(false),
        _ => None,
    }
}

/// A YAML value as R code. As in R's reader of YAML, `yes`, `no`, `on` and `off` are logical.
pub(super) fn r_value(value: &Value) -> String {
    match value {
        Value::Null | Value::Mapping(_) => "NULL".to_owned(),
        Value::Bool(flag) => flag.to_string().to_uppercase(),
        Value::Number(number) => number.to_string(),
        Value::String(text) => match text.to_lowercase().as_str() {
            "true" | "yes" | "on" | "y" => "TRUE".to_owned(),
            "false" | "no" | "off" | "n" => "FALSE".to_owned(),
            _ => r_string(text),
        },
        Value::Sequence(items) => format!("c({})", items.iter().map(r_value).collect::<Vec<_>>().join(", ")),
        // The tag is `!expr`, or in a document's header also `!r`.
        Value::Tagged(tagged) => tagged.value.as_str().map_or_else(|| r_value(&tagged.value), str::to_owned),
    }
}

/// A JSON string is an R string too.
pub(super) fn r_string(text: &str) -> String {
    serde_json::Value::from(text).to_string()
}

pub(super) fn unquoted(text: &str) -> &str {
    text.trim().trim_matches(['"', '\'', '`'])
}

/// Splits at the commas outside brackets and strings.
fn split_arguments(text: &str) -> Vec<&str> {
    // As in knitr, a label needs no quotes, whatever it holds.
    let first_name = text.split('=').next().unwrap_or_default();
    let mut start = first_name.rfind(',').map_or(0, |comma| comma + 1);
    let mut arguments = vec![text[..start].trim_end_matches(',')];
    let mut depth = 0_usize;
    let mut open_quote = None;
    let label_length = start;
    let mut characters = text.char_indices().skip_while(|(at, _)| *at < label_length);
    while let Some((at, character)) = characters.next() {
        match (open_quote, character) {
            (Some(_), '\\') => drop(characters.next()),
            (Some(quote), _) if character == quote => open_quote = None,
            (Some(_), _) => {}
            (None, '"' | '\'' | '`') => open_quote = Some(character),
            (None, '(' | '[' | '{') => depth += 1,
            (None, ')' | ']' | '}') => depth = depth.saturating_sub(1),
            (None, ',') if depth == 0 => {
                arguments.push(&text[start..at]);
                start = at + 1;
            }
            _ => {}
        }
    }
    arguments.push(&text[start..]);
    arguments.into_iter().map(str::trim).filter(|argument| !argument.is_empty()).collect()
}
