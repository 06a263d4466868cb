//! Gathers what an agent was shown, and traces the numbers and the identifiers of its answer against that.

use assay_agent::Shown;
use assay_history::{
    citations::{self, Observation, relayed},
    claims::{self, Entry, Origin, Source},
};
use assay_protocol::{CellId, Citation, Claim, MessageId, Result, SessionId};
use assay_store::{Speaker, Store, claims::ConversationMessage};
use assay_tools::roles;
use serde_json::Value;

use crate::live;

/// Up to here, things are counted by eye.
const SMALL_COUNT: u32 = 12;

#[derive(Default)]
pub struct Traced {
    pub claims: Vec<Claim>,
    pub citations: Vec<Citation>,
    /// Whether there was any data or output to compute from.
    had_data: bool,
}

impl Traced {
    /// The untraced identifiers and numbers that are worth another step.
    pub fn doubts(self) -> Vec<Claim> {
        let is_small = |claim: &Claim| claim.text.parse::<u32>().is_ok_and(|count| count <= SMALL_COUNT);
        let numbers = self.claims.into_iter().filter(|claim| self.had_data && !claim.traced && !is_small(claim));
        citations::untraced_as_claims(self.citations).into_iter().chain(numbers).collect()
    }
}

pub async fn trace(session: &live::SessionGuard, answer: &str) -> Result<Traced> {
    if !answer.contains(|c: char| c.is_ascii_digit()) && !answer.contains("://") {
        return Ok(Traced::default());
    }
    let (session_id, agent, answer) = (session.id.clone(), session.agent.clone(), answer.to_owned());
    let work = move |store: &Store| {
        let mut record = Record { store, session_id: &session_id, entries: Vec::new(), seen: Vec::new(), cell: None };
        let mut reports = store.child_answers(&agent.agent_id)?.into_iter().peekable();
        for passage in store.conversation(&agent.agent_id)? {
            while let Some(report) = reports.next_if(|report| report.key < passage.key) {
                record.entries.extend(claims::relayed(&report.answer, &report.claims));
                record.seen.extend(relayed(&report.answer, &report.citations));
            }
            record.add(passage, agent.role.is_delegated())?;
        }
        let had_data = record.entries.iter().any(|entry| match entry {
            Entry::Shown(source) => source.origin == Origin::Computed || source.cell_id.is_some(),
            Entry::Code(_) => true,
            Entry::Words(_) => false,
        });
        // What any agent of the session retrieved counts.
        let (sources, retrievals) = (store.all_sources(&session_id)?, store.retrievals(&session_id)?);
        let citations = citations::trace(&answer, &sources, &retrievals, record.seen);
        let mut claims = claims::trace(&answer, &record.entries);
        claims.retain(|number| !citations::overlaps_citation(number, &citations));
        Ok(Traced { claims, citations, had_data })
    };
    session.shared.blocking(move |shared| work(&shared.store)).await
}

struct Record<'a> {
    store: &'a Store,
    session_id: &'a SessionId,
    /// For numbers, and for identifiers.
    entries: Vec<Entry>,
    seen: Vec<Observation>,
    /// The id and code of the cell whose output is told next.
    cell: Option<(CellId, String)>,
}

impl Record<'_> {
    fn add(&mut self, passage: ConversationMessage, is_child: bool) -> Result<()> {
        let ConversationMessage { message_id, speaker, content, created_at, call, cell, .. } = passage;
        match (speaker, call) {
            // A child's task is written by a model.
            (Speaker::User, _) if is_child => self.say(content),
            (Speaker::User, _) => self.show(Origin::User, &content, None, Some(message_id)),
            (Speaker::Assistant, _) => self.cell = cell,
            (Speaker::Tool, Some((tool, arguments))) => self.add_result(tool, &arguments, &content, message_id),
            (Speaker::Note, _) => self.add_note(&content, created_at)?,
            _ => {}
        }
        Ok(())
    }

    fn add_result(&mut self, mut tool: String, arguments: &str, result: &str, message_id: MessageId) {
        if tool == "call_tool" {
            let arguments: Value = serde_json::from_str(arguments).unwrap_or_default();
            tool = arguments["name"].as_str().unwrap_or_default().to_owned();
        }
        if roles::WRITING.contains(&&*tool) || tool.starts_with("mcp__") {
            self.say(as_lines(arguments));
        }
        if !roles::SPEAKING.iter().chain(roles::WRITING).chain(roles::SILENT).any(|name| *name == tool) {
            self.show(Origin::Computed, &as_lines(result), None, Some(message_id));
            if let Some(Observation::Output { asked, .. }) = self.seen.last_mut() {
                *asked = as_lines(arguments);
            }
        }
    }

    fn add_note(&mut self, note: &str, created_at: i64) -> Result<()> {
        let (cell_id, code) = self.cell.take().unzip();
        if let Some(cell_id) = &cell_id {
            self.store.llm_replies(cell_id)?.iter().for_each(|reply| self.say(as_lines(reply)));
        }
        self.seen.extend(code.clone().map(Observation::Model));
        self.entries.extend(code.map(Entry::Code));
        for shown in assay_agent::shown_in(note) {
            match shown {
                Shown::Output(text) => self.show(Origin::Computed, &text, cell_id.clone(), None),
                Shown::File(text) => self.show(Origin::Computed, text, None, None),
                Shown::UserCell { code, text } => {
                    let cell_id = self.store.user_cell_starting(self.session_id, code, created_at)?;
                    self.show(Origin::User, text, cell_id, None);
                }
            }
        }
        Ok(())
    }

    fn say(&mut self, words: String) {
        self.seen.push(Observation::Model(words.clone()));
        self.entries.push(Entry::Words(words));
    }

    fn show(&mut self, origin: Origin, text: &str, cell_id: Option<CellId>, message_id: Option<MessageId>) {
        self.seen.push(match origin {
            Origin::User => Observation::User(text.to_owned()),
            Origin::Computed => Observation::Output { text: text.to_owned(), asked: String::new() },
        });
        self.entries.push(Entry::Shown(Source { origin, text: text.to_owned(), cell_id, message_id }));
    }
}

/// JSON with a line for each record, and the lines of its strings set free. Other text stays as it is.
fn as_lines(text: &str) -> String {
    fn flatten(value: &Value) -> String {
        match value {
            Value::String(text) => text.clone(),
            Value::Array(items) => {
                let is_nested = items.iter().any(|item| item.is_array() || item.is_object());
                items.iter().map(flatten).collect::<Vec<_>>().join(if is_nested { "\n" } else { "\t" })
            }
            Value::Object(fields) => {
                fields.iter().map(|(name, value)| format!("{name}: {}", flatten(value))).collect::<Vec<_>>().join("\t")
            }
            other => other.to_string(),
        }
    }
    let json = serde_json::from_str::<Value>(text).ok().filter(|json| !json.is_number());
    json.map_or_else(|| text.to_owned(), |json| flatten(&json))
}
