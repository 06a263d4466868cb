//! Finds the steps of a plan.

use assay_protocol::PlanStep;
use pulldown_cmark::{Event, Parser, Tag, TagEnd};

/// The items of the first numbered list, which may be broken by other text; else of the first list; else the whole.
pub fn steps(plan: &str) -> Vec<PlanStep> {
    let mut lists: Vec<(Option<u64>, Vec<&str>)> = Vec::new();
    let mut depth = 0;
    for (event, range) in Parser::new(plan).into_offset_iter() {
        match event {
            Event::Start(Tag::List(first)) if depth == 0 => {
                lists.push((first, Vec::new()));
                depth = 1;
            }
            Event::Start(Tag::List(_)) => depth += 1,
            Event::End(TagEnd::List(_)) => depth -= 1,
            Event::Start(Tag::Item) if depth == 1 => {
                let item = plan[range].trim().split_once(char::is_whitespace).map_or("", |(_, text)| text);
                lists.last_mut().into_iter().for_each(|(_, items)| items.push(item));
            }
            _ => {}
        }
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

#[cfg(test)]
mod tests {
    #[test]
    fn steps_are_the_numbered_items() {
        let cases: [(&str, &[&str]); 4] = [
            ("- note\n\n1. Load\n   - units\n2. Fit\n\nRisks:\n\n1. Few rows", &["Load\n   - units", "Fit"]),
            ("1. Load\n\n```\nx\n```\n\n2. Fit", &["Load", "Fit"]),
            ("* Load\n* Fit", &["Load", "Fit"]),
            ("Just fit it.", &["Just fit it."]),
        ];
        for (plan, expected) in cases {
            assert_eq!(super::steps(plan).iter().map(|step| &*step.text).collect::<Vec<_>>(), expected, "{plan}");
        }
    }
}
