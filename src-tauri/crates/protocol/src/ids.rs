//! A type for each kind of id, so that passing a cell's id where a session's is wanted does not compile.
//!
//! In JSON, TypeScript and SQLite, every id is a plain string.

use std::{borrow::Borrow, fmt, ops::Deref, sync::Arc};

use serde::{Deserialize, Serialize};
use ts_rs::TS;

macro_rules! ids {
    ($($(#[$doc:meta])* $name:ident;)*) => {$(
        $(#[$doc])*
        #[derive(Clone, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
        #[serde(transparent)]
        pub struct $name(Arc<str>);

        impl $name {
            /// Makes a new id. Later ids sort after earlier ones, which keeps inserts at the end of an index.
            pub fn generate() -> Self {
                Self(generate())
            }

            pub fn as_str(&self) -> &str {
                &self.0
            }
        }

        impl Deref for $name {
            type Target = str;

            fn deref(&self) -> &str {
                &self.0
            }
        }

        impl Borrow<str> for $name {
            fn borrow(&self) -> &str {
                &self.0
            }
        }

        impl From<String> for $name {
            fn from(id: String) -> Self {
                Self(id.into())
            }
        }

        impl From<&str> for $name {
            fn from(id: &str) -> Self {
                Self(id.into())
            }
        }

        impl fmt::Display for $name {
            fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
                fmt::Display::fmt(&self.0, formatter)
            }
        }

        /// Prints the quoted string, as error messages show it.
        impl fmt::Debug for $name {
            fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
                fmt::Debug::fmt(&self.0, formatter)
            }
        }

        impl TS for $name {
            type WithoutGenerics = Self;
            type OptionInnerType = Self;

            fn name(config: &ts_rs::Config) -> String {
                <String as TS>::name(config)
            }

            fn inline(config: &ts_rs::Config) -> String {
                <String as TS>::inline(config)
            }
        }

        #[cfg(feature = "sqlite")]
        impl rusqlite::ToSql for $name {
            fn to_sql(&self) -> rusqlite::Result<rusqlite::types::ToSqlOutput<'_>> {
                Ok(self.as_str().into())
            }
        }

        #[cfg(feature = "sqlite")]
        impl rusqlite::types::FromSql for $name {
            fn column_result(column: rusqlite::types::ValueRef<'_>) -> rusqlite::types::FromSqlResult<Self> {
                column.as_str().map(Self::from)
            }
        }
    )*};
}

ids! {
    /// Identifies a session. It is also the name of the session's folder.
    SessionId;
    /// Identifies a project. A client may choose it, so it can be any text.
    ProjectId;
    /// Identifies an agent: a session's root agent, or a child that a task was delegated to.
    AgentId;
    /// Identifies a turn, and the plan that the turn proposed.
    TurnId;
    /// Identifies a message of a conversation.
    MessageId;
    /// Identifies a model's call of a tool. Assay makes it; the provider's own id is the call's `wire_id`.
    ToolCallId;
    /// Identifies one request to a model.
    ModelCallId;
    /// Identifies a cell, which is one run of some code.
    CellId;
    /// Identifies a place in the notebook, whichever cell it holds.
    EntryId;
    /// Identifies one process of a kernel.
    GenerationId;
    /// Identifies a kernel's saved variables.
    SnapshotId;
    /// Identifies a job. The scheduler's own id is the job's `scheduler_id`.
    JobId;
    /// Identifies a question to the user: a permission, a cell's input or a login.
    RequestId;
    /// Identifies a permission that the user has granted.
    GrantId;
    /// Identifies one of a project's memories.
    MemoryId;
}

impl SessionId {
    /// The id of the session's root agent, which is the same string.
    pub fn root_agent(&self) -> AgentId {
        AgentId(self.0.clone())
    }
}

fn generate() -> Arc<str> {
    Arc::from(&*uuid::Uuid::now_v7().hyphenated().encode_lower(&mut uuid::Uuid::encode_buffer()))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_id_is_a_plain_string_in_json_and_in_messages() {
        let id: CellId = serde_json::from_str(r#""a-b""#).unwrap();
        assert_eq!(serde_json::to_string(&id).unwrap(), r#""a-b""#);
        assert_eq!(format!("{id} {id:?} {id:.1}"), r#"a-b "a-b" a"#);
    }

    #[test]
    fn later_ids_sort_later() {
        let ids: Vec<CellId> = (0..1000).map(|_| CellId::generate()).collect();
        assert!(ids.is_sorted_by(|earlier, later| earlier < later));
    }
}
