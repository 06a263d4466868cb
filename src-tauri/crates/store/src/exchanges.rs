//! The conversation as the user sees it: turns, each with its messages, cells and files.

use assay_protocol::{AgentId, Exchange, Message, Order, Page, PageRequest, Result};
use rusqlite::Connection;

use crate::{Store, error::StoreResult, messages::message_row, sql::Queries, turns::turn_row, versions};

impl Store {
    /// A page of an agent's turns, each one whole.
    pub fn exchanges(&self, agent_id: &AgentId, page: PageRequest) -> Result<Page<Exchange>> {
        self.read(|db| {
            db.page(("SELECT * FROM turns WHERE agent_id = ?1", "key"), agent_id, page, |row| {
                let turn = turn_row(db, row)?;
                let sql = "SELECT * FROM messages WHERE turn_id = ?1 AND role NOT IN ('note', 'summary') ORDER BY key";
                let messages = db.all(sql, [&turn.turn_id], |row| message_row(db, row))?;
                let sql = "SELECT * FROM cells WHERE turn_id = ?1 ORDER BY key";
                let cells = db.all(sql, [&turn.turn_id], |row| self.cell_row(row))?;
                let artifacts = versions::of_turn(db, agent_id, &turn.turn_id)?;
                Ok(Exchange { turn, messages, cells, artifacts })
            })
        })
    }

    /// A page of an agent's messages, grouped by turn, so that a long turn comes in pieces. Each piece also has its
    /// turn's question, and only the cells of its own messages.
    pub fn messages_by_turn(&self, agent_id: &AgentId, page: PageRequest) -> Result<Page<Exchange>> {
        let Page { items, next } = self.messages(agent_id, page)?;
        let piece = |db: &Connection, of_turn: &[Message]| {
            let mut messages = of_turn.to_vec();
            if page.order == Order::Newest {
                messages.reverse();
            }
            let turn_id = &of_turn[0].turn_id;
            let turn = db.first("SELECT * FROM turns WHERE id = ?1", [turn_id], |row| turn_row(db, row))?;
            let sql = "SELECT * FROM messages WHERE turn_id = ?1 AND role = 'user' ORDER BY key LIMIT 1";
            let question = db.first(sql, [turn_id], |row| message_row(db, row))?;
            if let Some(question) = question.filter(|question| !messages.contains(question)) {
                messages.insert(0, question);
            }
            let mut cells = Vec::new();
            for message in &messages {
                let sql = "SELECT * FROM cells WHERE message_id = ?1 AND +turn_id = ?2 ORDER BY key";
                cells.extend(db.all(sql, (&message.message_id, turn_id), |row| self.cell_row(row))?);
            }
            let artifacts = versions::of_turn(db, agent_id, turn_id)?;
            // Its session may have been deleted since the messages were read.
            StoreResult::Ok(turn.map(|turn| Exchange { turn, messages, cells, artifacts }))
        };
        self.read(|db| {
            let turns = items.chunk_by(|one, other| one.turn_id == other.turn_id);
            Ok(Page {
                items: turns.filter_map(|of_turn| piece(db, of_turn).transpose()).collect::<StoreResult<_>>()?,
                next,
            })
        })
    }
}
