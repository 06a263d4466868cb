//! One output: its numbers, and the labels of their rows and columns.

use std::{cell::OnceCell, collections::HashMap};

use super::{
    Source,
    numbers::{self, Commas, Number},
    words::{self, Words},
};

/// In a table with at least this many similar rows, a column's name alone does not identify a number.
const LONG_TABLE: usize = 15;

pub struct Output<'a> {
    pub source: &'a Source,
    /// The output's position in the record.
    pub order: usize,
    pub lines: Vec<Line<'a>>,
    pub count: usize,
    /// Maps a count of numbers to how many lines have that many.
    shapes: HashMap<usize, usize>,
    lines_of_word: OnceCell<HashMap<String, Vec<usize>>>,
}

pub struct Line<'a> {
    pub text: &'a str,
    pub numbers: Vec<Number>,
    /// The nearest line above that is mostly words.
    header: &'a str,
    words: OnceCell<Words>,
}

impl Line<'_> {
    pub fn words(&self) -> &Words {
        self.words.get_or_init(|| {
            let mut words = words::extract(self.text);
            let first = self.text.split([' ', ',', '\t', '|', ';', ':']).filter(|it| !it.is_empty()).take(2);
            let labels = first.take(self.numbers.len().saturating_sub(1)).filter(|it| it.parse::<f64>().is_ok());
            words.extend(labels.map(|it| it.trim_end_matches(".0").to_owned()));
            words
        })
    }

    /// Returns the header's words for a number's column. The column is found by counting separators, or else by
    /// alignment.
    pub fn column(&self, number: &Number) -> Words {
        let before = &self.text[..number.at.start];
        if let Some(mark) =
            ['\t', '|', ';', ','].into_iter().find(|it| before.contains(*it) && self.header.contains(*it))
        {
            return words::extract(self.header.split(mark).nth(before.matches(mark).count()).unwrap_or_default());
        }
        let start = number.at.start;
        let end = number.at.end;
        let mut at = 0;
        let aligned = self.header.split(' ').filter(|name| {
            at += name.len() + 1;
            at - name.len() - 1 < end && at > start
        });
        let mut names: Vec<_> = aligned.collect();
        // If the line is printed with single spaces, nothing is aligned, so count columns from the right.
        if !self.text.contains("  ") {
            let from_right = self.text[end..].split_whitespace().count();
            names = self.header.split_whitespace().rev().nth(from_right).into_iter().collect();
        }
        words::extract(&names.join(" "))
    }

    /// The words between a number and the one before it.
    pub fn label(&self, index: usize) -> Words {
        let start = index.checked_sub(1).map_or(0, |before| self.numbers[before].at.end);
        words::extract(&self.text[start..self.numbers[index].at.start])
    }
}

impl<'a> Output<'a> {
    pub fn new(order: usize, source: &'a Source) -> Self {
        let mut header = "";
        let mut commas = Commas::Join;
        let mut lines = Vec::new();
        let mut shapes = HashMap::new();
        for text in source.text.lines().filter(|line| !line.starts_with("Signif. codes")) {
            if text.as_bytes().windows(2).any(|pair| pair[0] == b',' && pair[1].is_ascii_alphabetic()) {
                commas = Commas::Separate;
            } else if !text.contains(',') {
                commas = Commas::Join;
            }
            let mut numbers = numbers::scan(text, commas);
            // R's `[1]` and the row labels of pandas' `describe` are not results.
            let is_index = |it: &Number| text[..it.at.start].trim_start() == "[" && text[it.at.end..].starts_with("] ");
            let is_quartile = |it: &Number| it.at.start == 0 && matches!(&text[it.at.clone()], "25%" | "50%" | "75%");
            if numbers.len() > 1 && (is_index(&numbers[0]) || is_quartile(&numbers[0])) {
                numbers.remove(0);
            }
            let count = numbers.len();
            let names = text.split([' ', ',', '\t']).filter(|it| !it.is_empty()).count();
            *shapes.entry(count).or_default() += 1;
            lines.push(Line { text, numbers, header, words: OnceCell::new() });
            // Under its header, pandas puts the name of the index on a line of its own.
            let is_header = if count == 0 { names > 1 || header.is_empty() } else { text.contains("P>|") };
            if is_header && text.contains(char::is_alphabetic) {
                header = text;
            }
        }
        let count = lines.iter().map(|line| line.numbers.len()).sum();
        Self { source, order, lines, count, shapes, lines_of_word: OnceCell::new() }
    }

    pub fn is_in_long_table(&self, line: &Line) -> bool {
        self.shapes.get(&line.numbers.len()).is_some_and(|rows| *rows >= LONG_TABLE)
    }

    /// Returns the lines that have this word, if it is rare enough to identify them.
    pub fn lines_named_by(&self, word: &str) -> &[usize] {
        let lines_of_word = self.lines_of_word.get_or_init(|| {
            let mut all = HashMap::<_, Vec<_>>::new();
            for (index, line) in self.lines.iter().enumerate().filter(|(_, line)| !line.numbers.is_empty()) {
                line.words().iter().for_each(|word| all.entry(word.clone()).or_default().push(index));
            }
            all
        });
        lines_of_word.get(word).filter(|lines| lines.len() <= (self.lines.len() / 4).max(1)).map_or(&[], Vec::as_slice)
    }
}
