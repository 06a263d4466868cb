//! Finds the steps of a plan.

use std::ops::Range;

use assay_protocol::PlanStep;
use pulldown_cmark::{Event, Parser, Tag, TagEnd};

/// The steps are the plan's numbered titles, or the items of its first numbered list, which other text may interrupt.
/// Failing both, they are the items of its first list; and with no list, the whole plan is one step.
pub fn plan_steps(plan: &str) -> Vec<PlanStep> {
    let mut lists: Vec<(Option<u64>, Vec<&str>)> = Vec::new();
    let mut depth = 0;
    // Where the first numbered list starts.
    let mut numbered_at = None;
    let mut code = Vec::new();
    for (event, range) in Parser::new(plan).into_offset_iter() {
        match event {
            Event::Start(Tag::List(first)) if depth == 0 => {
                lists.push((first, Vec::new()));
                numbered_at = numbered_at.or(first.and(Some(range.start)));
                depth = 1;
            }
            Event::Start(Tag::CodeBlock(_)) => code.push(range),
            Event::Start(Tag::List(_)) => depth += 1,
            Event::End(TagEnd::List(_)) => depth -= 1,
            Event::Start(Tag::Item) if depth == 1 => {
                let item = plan[range].trim().split_once(char::is_whitespace).map_or("", |(_, text)| text);
                if let Some((_, items)) = lists.last_mut() {
                    items.push(item);
                }
            }
            _ => {}
        }
    }
    let titles = titles(plan, &code);
    // The titles may instead number sections, one of which holds the list of steps.
    let are_sections = titles.iter().any(|(_, title)| {
        let title = title.to_lowercase();
        ["steps", "plan"].contains(&&*title) || (titles.len() == 2 && ["assumptions", "risks"].contains(&&*title))
    });
    let is_titled = match numbered_at {
        Some(list) => titles.len() > 1 && titles[0].0 < list && !are_sections,
        None => !titles.is_empty() && (!are_sections || lists.is_empty()),
    };
    if is_titled {
        return titles.into_iter().map(|(_, text)| PlanStep { text, done: false }).collect();
    }
    let mut found = Vec::new();
    for (first, items) in &lists {
        if first.is_some_and(|first| found.is_empty() || first == found.len() as u64 + 1) {
            found.extend(items);
        }
    }
    if found.is_empty() {
        found = lists.first().map_or_else(|| vec![plan], |(_, items)| items.clone());
    }
    found.into_iter().map(|text| PlanStep { text: text.trim().to_owned(), done: false }).collect()
}

/// The titles that count up from 1 outside the blocks of `code`, each with its offset.
fn titles(plan: &str, code: &[Range<usize>]) -> Vec<(usize, String)> {
    let mut found: Vec<(usize, String)> = Vec::new();
    for at in std::iter::once(0).chain(plan.match_indices('\n').map(|(at, _)| at + 1)) {
        if !code.iter().any(|block| block.contains(&at)) {
            let next = found.len() + 1;
            found.extend(title(&plan[at..], next).map(|title| (at, title)));
        }
    }
    found
}

/// The words after the number, if `text` starts like `### 1. Load`, `**1. Load**` or `Step 1: Load`.
fn title(text: &str, number: usize) -> Option<String> {
    let mut lines = text.lines();
    let line = lines.next()?;
    let bare = line.trim_start_matches(['#', ' ']);
    let bare = if bare.starts_with("**") { bare.replacen("**", "", 2) } else { bare.to_owned() };
    let named = ["Step ", "STEP ", "step "].into_iter().find_map(|word| bare.strip_prefix(word));
    let rest = named.unwrap_or(bare.as_str()).strip_prefix(number.to_string().as_str())?;
    let is_marked = line.starts_with('#') || line.starts_with("**");
    let is_title = match named {
        Some(_) => is_marked || (line.starts_with('S') && rest.starts_with([':', '.'])),
        None => is_marked && rest.starts_with(['.', ')', ':']),
    };
    // Neither 12 nor 1.5 is the number 1.
    if !is_title || rest.trim_start_matches('.').starts_with(|c: char| c.is_ascii_digit()) {
        return None;
    }
    let words =
        std::iter::once(rest).chain(lines).map(|line| line.trim_start_matches(['.', ')', ':', '-', '–', '—', ' ']));
    words.map(|line| line.trim().trim_end_matches(':')).find(|line| !line.is_empty()).map(str::to_owned)
}

#[cfg(test)]
mod tests {
    #[test]
    fn steps_are_the_numbered_items() {
        let cases: [(&str, &[&str]); 13] = [
            ("- note\n\n1. Load\n   - units\n2. Fit\n\nRisks:\n\n1. Few rows", &["Load\n   - units", "Fit"]),
            ("1. Load\n\n```\nx\n```\n\n2. Fit", &["Load", "Fit"]),
            ("* Load\n* Fit", &["Load", "Fit"]),
            ("Just fit line.", &["Just fit line."]),
            ("### 1. Load\n1. read\n2. check\n\n### 2. Fit\n- OLS", &["Load", "Fit"]),
            ("**1. Load**\nRead line.\n\n**2. Fit**\n\n**Assumptions**\n- Units are mg", &["Load", "Fit"]),
            ("**Step 1:** Load\n- read\n**Step 2:**\nFit x**2", &["Load", "Fit x**2"]),
            ("## 1. Steps\n1. Load\n2. Fit\n\n## 2. Risks\n- Few rows", &["Load", "Fit"]),
            ("## 1. Analysis\n1. Load\n2. Fit\n\n## 2. Assumptions\n- Units are mg", &["Load", "Fit"]),
            ("## 1. Steps\n- Load\n- Fit\n\n## 2. Risks\nFew rows", &["Load", "Fit"]),
            ("## 1. Load\n- read\n## 2. Fit\n## 3. Next steps", &["Load", "Fit", "Next steps"]),
            ("```\n# 1. Read\n```\n\n* Load\n* Fit", &["Load", "Fit"]),
            ("**1.5 mg** is the dose.\n\n* Load\n* Fit", &["Load", "Fit"]),
        ];
        for (plan, expected) in cases {
            assert_eq!(super::plan_steps(plan).iter().map(|step| &*step.text).collect::<Vec<_>>(), expected, "{plan}");
        }
    }
}
