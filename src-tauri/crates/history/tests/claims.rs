//! Measures false alarms and false passes on the answers in `claims_corpus/`, and tests the hard cases.
//!
//! In an answer, «» marks a number that the record supports, and ‹› one that it does not. Other numbers are not claims.

use std::collections::BTreeMap;

use assay_history::claims::{Entry, Origin, Source, relayed, trace};

fn shown(origin: Origin, text: &str) -> Entry {
    Entry::Shown(Source { origin, text: text.into(), cell_id: Some("cell".into()), message_id: None })
}

fn ran(code: &str, output: &str) -> Vec<Entry> {
    vec![Entry::Code(code.into()), shown(Origin::Computed, output)]
}

#[derive(Debug, Default)]
struct Tally {
    borne_out: usize,
    not_borne_out: usize,
    /// Numbers that were flagged, although they are supported or are not claims.
    false_alarms: Vec<String>,
    /// Numbers that were traced, although they are not supported.
    false_passes: Vec<String>,
    /// Claims that were not recognised as claims.
    overlooked: Vec<String>,
}

impl Tally {
    fn add(&mut self, labelled: &str, record: &[Entry]) {
        let mut answer = String::new();
        let mut labels = BTreeMap::new();
        for c in labelled.chars() {
            match c {
                '«' | '‹' => _ = labels.insert(answer.chars().count(), c == '«'),
                '»' | '›' => {}
                _ => answer.push(c),
            }
        }
        self.borne_out += labels.values().filter(|label| **label).count();
        self.not_borne_out += labels.values().filter(|label| !**label).count();
        let from = |offset: usize| answer.chars().skip(offset).take(30).collect::<String>();
        for claim in trace(&answer, record) {
            let offset = claim.offset as usize;
            assert!(from(offset).starts_with(&claim.text));
            match (labels.remove(&offset), claim.traced) {
                (Some(false), true) => self.false_passes.push(from(offset)),
                (Some(true) | None, false) => self.false_alarms.push(from(offset)),
                _ => {}
            }
        }
        self.overlooked.extend(labels.into_keys().map(from));
    }

    fn of(corpus: &str) -> Self {
        let mut tally = Self::default();
        for part in corpus.split("\n\n=== ").filter(|case| case.contains("\n--- answer\n")) {
            let mut record = Vec::new();
            for (kind, text) in part.split("\n--- ").skip(1).filter_map(|section| section.split_once('\n')) {
                match kind {
                    "user" => record.push(shown(Origin::User, text)),
                    "code" => record.push(Entry::Code(text.into())),
                    "output" => record.push(shown(Origin::Computed, text)),
                    _ => tally.add(text, &record),
                }
            }
        }
        println!("{tally:#?}");
        tally
    }

    fn faults(&self) -> [usize; 3] {
        [self.false_alarms.len(), self.false_passes.len(), self.overlooked.len()]
    }
}

#[track_caller]
fn check(labelled: &str, record: &[Entry]) {
    let mut tally = Tally::default();
    tally.add(labelled, record);
    assert_eq!(tally.faults(), [0; 3], "{tally:#?}");
}

/// The rates that the manual gives must equal the measured ones.
fn check_rates(title: &str, corpus: &str) {
    let tally = Tally::of(corpus);
    let [alarms, passes, overlooked] = tally.faults();
    let good = tally.borne_out;
    let bad = tally.not_borne_out;
    let row = format!("| {title} | {alarms} of {good} | {passes} of {bad} | {overlooked} |");
    let manual = std::fs::read_to_string(concat!(env!("CARGO_MANIFEST_DIR"), "/../../../docs/tracing.md"));
    assert!(manual.is_ok_and(|text| text.contains(&row)), "docs/tracing.md lacks {row}");
}

#[test]
fn rates_on_the_tuning_half() {
    check_rates("Tuning", include_str!("claims_corpus/tuning.txt"));
}

#[test]
fn rates_on_the_held_out_half() {
    check_rates("Held out", include_str!("claims_corpus/held_out.txt"));
}

#[test]
fn a_number_typed_earlier_or_rounded_on_the_way_is_not_traced() {
    check("It is ‹0.97›.", &[ran("score = 0.9734", ""), ran("print(round(score, 2))", "0.97")].concat());
    check("It is ‹97.3%›.", &ran("print(0.973 * 100)", "97.3"));
    check("There are ‹1,204›.", &ran("print('rows: 1,204')", "rows: 1,204"));
    check("There are ‹7›.", &ran("print(7)", "7"));
    check("It is ‹0.62›.", &[Entry::Words("auc,0.62".into()), shown(Origin::Computed, "auc,0.62")]);
}

#[test]
fn a_number_that_was_computed_before_it_was_typed_is_traced() {
    check("It is «0.973».", &[ran("print(score())", "0.97312"), ran("print(0.973)", "0.973")].concat());
}

#[test]
fn a_childs_answer_counts_only_as_far_as_it_was_traced() {
    let answer = "The mean is 4.21, and the SD 0.77.";
    let record = relayed(answer, &trace(answer, &ran("print(x.mean())", "4.2149")));
    check("The mean is «4.2», and the SD ‹0.77›.", &[record, ran("print(answers[0])", answer)].concat());
}

#[test]
fn a_row_is_found_in_megabytes_of_output() {
    let table: String =
        (0..80_000).map(|row| format!("GENE{row} {:.4} {row}\n", f64::from(row % 997) / 997.0)).collect();
    check("GENE500 has «0.50». GENE501 has ‹0.91›.", &ran("print(table)", &table));
}

#[test]
fn odd_text_keeps_its_offsets() {
    let pieces =
        ["1", "0", ",", ".", "e", "-", "−", "×", "10", "⁻", "⁵", "^{", "%", "数", "`", "'", "\n", " ", "(", "\\"];
    let mut seed = 1_usize;
    for _ in 0..300 {
        let text: String = (0..40)
            .map(|_| {
                seed = (seed * 75 + 74) % 65_537;
                pieces[seed % pieces.len()]
            })
            .collect();
        for claim in trace(&text, &ran(&text, &text)) {
            assert!(text.chars().skip(claim.offset as usize).collect::<String>().starts_with(&claim.text), "{text}");
        }
    }
}
