//! What the YAML header of an R Markdown or Quarto document says about running its chunks.

use std::{fs, path::Path};

use serde_yaml_ng::Value;

use super::chunk_options::{ChunkOptions, literal_flag, r_string, r_value};

/// The options that decide whether a chunk runs, and whether its error ends the run.
const EXECUTION_OPTIONS: [&str; 3] = ["eval", "error", "include"];
const SECTIONS: [&str; 6] = ["eval", "error", "include", "execute", "knitr", "format"];
const ENABLED: &str = "enabled";

/// Whether Quarto would run no chunk at all, whatever its own options.
pub fn is_disabled(defaults: &ChunkOptions) -> bool {
    defaults.get(ENABLED).is_some_and(|value| value == "FALSE")
}

pub fn is_front_matter(raw_cell: &str) -> bool {
    raw_cell.starts_with("---")
}

/// The defaults that `headers` give to every chunk. An earlier header wins. An error says why one cannot be read.
pub fn merged_defaults<'a>(headers: impl DoubleEndedIterator<Item = &'a str>) -> Result<ChunkOptions, String> {
    let mut defaults = ChunkOptions::new();
    for header in headers.rev() {
        defaults.extend(chunk_defaults(header)?);
    }
    Ok(defaults)
}

fn chunk_defaults(header: &str) -> Result<ChunkOptions, String> {
    // Only these sections are parsed, so that invalid YAML in a title or an author's name does no harm.
    let text: Vec<String> = SECTIONS.iter().filter_map(|name| section(header, name)).collect();
    let root: Value = serde_yaml_ng::from_str(&text.join("\n")).map_err(|error| error.to_string())?;
    // Quarto renders the first format unless it is told otherwise.
    let format = root["format"].as_mapping().and_then(|formats| formats.values().next());
    let mut defaults = ChunkOptions::new();
    for level in [&root].into_iter().chain(format) {
        for place in [level, &level["execute"], &level["knitr"]["opts_chunk"]] {
            let given = EXECUTION_OPTIONS.into_iter().filter_map(|name| Some((name.to_owned(), place.get(name)?)));
            defaults.extend(given.map(|(name, value)| (name, r_value(value))));
        }
        let execute = &level["execute"];
        if let Some(enabled) = literal_flag(&r_value(execute.get(ENABLED).unwrap_or(execute))) {
            defaults.insert(ENABLED.to_owned(), r_value(&Value::Bool(enabled)));
        }
    }
    Ok(defaults)
}

/// R code that defines `params`, if the header has any. knitr reads them, so each gets the type that it has there.
pub fn params_code(header: &str) -> Option<String> {
    let yaml = r_string(&format!("---\n{}\n---", section(header, "params")?));
    Some(format!(
        "# The parameters in the document's header.\n\
         params <- Filter(Negate(is.null), lapply(knitr::knit_params({yaml}), `[[`, \"value\"))"
    ))
}

/// A second header, with the defaults that a Quarto project gives to the document at `path`, if there are any.
pub fn project_header(path: &Path) -> Result<Option<String>, String> {
    let path = std::path::absolute(path).map_err(|error| error.to_string())?;
    let mut files = Vec::new();
    let mut is_in_project = false;
    for folder in path.ancestors().skip(1) {
        let project = ["_quarto.yml", "_quarto.yaml"].map(|name| folder.join(name));
        is_in_project = project.iter().any(|file| file.is_file());
        files.extend(["_metadata.yml", "_metadata.yaml"].map(|name| folder.join(name)).into_iter().chain(project));
        if is_in_project {
            break;
        }
    }
    let mut defaults = ChunkOptions::new();
    for file in files.iter().rev().filter(|file| is_in_project && file.is_file()) {
        let unreadable = |cause| format!("its project's \"{}\" cannot be read: {cause}. Mend it", file.display());
        let text = fs::read_to_string(file).map_err(|error| unreadable(error.to_string()))?;
        defaults.extend(chunk_defaults(text.trim_start_matches('\u{feff}')).map_err(unreadable)?);
    }
    let line = |(name, value): (&String, &String)| match value.as_str() {
        "TRUE" | "FALSE" => format!("  {name}: {}\n", value.to_lowercase()),
        _ => format!("  {name}: !expr {}\n", r_string(value)),
    };
    let lines: String = defaults.iter().map(line).collect();
    Ok((!lines.is_empty()).then(|| format!("---\n# From the settings of the Quarto project.\nexecute:\n{lines}---")))
}

/// The lines of one top-level key.
fn section(yaml: &str, name: &str) -> Option<String> {
    let is_key = |line: &str| line.strip_prefix(name).is_some_and(|rest| rest.trim_start().starts_with(':'));
    let mut lines = yaml.lines().skip_while(|line| !is_key(line));
    let first = lines.next()?;
    let is_inside =
        |line: &&str| line.is_empty() || line.starts_with([' ', '\t', '#', '}', ']']) || line.starts_with("- ");
    Some([first].into_iter().chain(lines.take_while(is_inside)).collect::<Vec<_>>().join("\n"))
}
