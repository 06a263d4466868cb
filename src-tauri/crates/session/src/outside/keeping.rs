//! Keeps each reply, and gives it again when the same call cannot go out.

use assay_connectors::Outcome;
use assay_protocol::{Error, Result, Source};
use assay_tools::outside::Retrieved;
use serde::{Serialize, de::DeserializeOwned};
use serde_json::{Value, json};

use crate::{offline, shared::Shared, tool_caller::ToolCaller};

/// A call to a service. Its reply is stored under its tool and its arguments.
pub(super) struct KeptCall<'a> {
    pub caller: &'a ToolCaller,
    pub tool: &'static str,
    pub arguments: Value,
    /// Follows "cannot", as in "search UniProt".
    pub what: String,
}

/// Why a call did not reach its service.
pub(super) struct NotSent {
    pub because: &'static str,
    error: Error,
}

impl NotSent {
    pub fn with_nothing_kept(self) -> Error {
        Error { message: format!("{} This session has kept no reply to the same call.", self.error), ..self.error }
    }
}

impl KeptCall<'_> {
    /// Makes the call and keeps its reply, or else gives the kept reply if the call cannot go out.
    ///
    /// `work` gives the reply and who sent it. `cited` gives its sources, with the time of retrieval.
    pub async fn answer<T: Serialize + DeserializeOwned>(
        &self,
        work: impl Future<Output = Outcome<(T, String)>>,
        cited: impl FnOnce(&T, i64) -> Vec<Source>,
    ) -> Result<Retrieved<T>> {
        match self.attempt(work).await? {
            Ok((value, source)) => {
                let found = Retrieved { value, source, retrieved_at: assay_store::now(), kept_because: None };
                let sources = cited(&found.value, found.retrieved_at);
                self.keep(json!(found), sources).await.map(|()| found)
            }
            Err(not_sent) => match self.kept().await? {
                Some(kept) => Ok(Retrieved { kept_because: Some(not_sent.because), ..kept }),
                None => Err(not_sent.with_nothing_kept()),
            },
        }
    }

    /// A service that refuses has answered, so that is an error, and not `NotSent`.
    pub async fn attempt<T>(&self, work: impl Future<Output = Outcome<T>>) -> Result<Result<T, NotSent>> {
        if let Err(error) = offline::check(&self.caller.guard.shared, &self.what) {
            return Ok(Err(NotSent { because: "the offline switch is on", error }));
        }
        match Box::pin(work).await {
            Ok(done) => Ok(Ok(done)),
            Err(failure) if failure.is_unreachable => {
                tracing::info!("a service could not be reached");
                Ok(Err(NotSent { because: "the service could not be reached", error: failure.error }))
            }
            Err(failure) => Err(failure.error),
        }
    }

    pub async fn keep(&self, reply: Value, cited: Vec<Source>) -> Result<()> {
        let id = self.caller.guard.id.clone();
        let tool = self.tool;
        let arguments = self.arguments.clone();
        let keep = move |shared: &Shared| shared.store.save_retrieval(&id, (tool, &arguments), &reply, &cited);
        self.caller.guard.shared.blocking(keep).await
    }

    /// The latest reply to the same call, by any agent or cell of this session.
    pub async fn kept<T: DeserializeOwned>(&self) -> Result<Option<T>> {
        let id = self.caller.guard.id.clone();
        let tool = self.tool;
        let arguments = self.arguments.clone();
        let find = move |shared: &Shared| shared.store.last_retrieval(&id, tool, &arguments);
        let kept = self.caller.guard.shared.blocking(find).await?;
        Ok(kept.and_then(|kept| serde_json::from_value(kept.reply).ok()))
    }
}
