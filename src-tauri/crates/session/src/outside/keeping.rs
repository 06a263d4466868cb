//! Keeps each reply, and gives it again when the same call cannot go out.

use assay_connectors::Outcome;
use assay_protocol::{Error, Result, Source};
use assay_tools::outside::Retrieved;
use serde::{Serialize, de::DeserializeOwned};
use serde_json::{Value, json};

use crate::{app::Shared, offline, services::Caller};

/// A call, as it is kept.
pub(super) struct Asked<'a> {
    pub caller: &'a Caller,
    pub tool: &'static str,
    pub arguments: Value,
    /// Follows "cannot", as in "search UniProt".
    pub what: String,
}

/// Why a call did not go out.
pub(super) struct Cut {
    pub because: &'static str,
    error: Error,
}

impl Cut {
    pub fn with_nothing_kept(self) -> Error {
        Error { message: format!("{} This session has kept no reply to the same call.", self.error), ..self.error }
    }
}

impl Asked<'_> {
    /// `work` gives the reply and who sent it. `cited` gives its sources, with the time of retrieval.
    pub async fn answer<T: Serialize + DeserializeOwned>(
        &self,
        work: impl Future<Output = Outcome<(T, String)>>,
        cited: impl FnOnce(&T, i64) -> Vec<Source>,
    ) -> Result<Retrieved<T>> {
        match self.attempt(work).await? {
            Ok((value, source)) => {
                let found = Retrieved { value, source, retrieved_at: assay_store::now(), kept_because: None };
                let (reply, cited) = (json!(found), cited(&found.value, found.retrieved_at));
                self.keep(reply, cited).await.map(|()| found)
            }
            Err(cut) => match self.kept().await? {
                Some(kept) => Ok(Retrieved { kept_because: Some(cut.because), ..kept }),
                None => Err(cut.with_nothing_kept()),
            },
        }
    }

    /// A service that refuses has answered, so that is an error and no `Cut`.
    pub async fn attempt<T>(&self, work: impl Future<Output = Outcome<T>>) -> Result<Result<T, Cut>> {
        if let Err(error) = offline::check(&self.caller.guard.shared, &self.what) {
            return Ok(Err(Cut { because: "the offline switch is on", error }));
        }
        match Box::pin(work).await {
            Ok(done) => Ok(Ok(done)),
            Err(failure) if failure.is_unreachable => {
                Ok(Err(Cut { because: "the service could not be reached", error: failure.error }))
            }
            Err(failure) => Err(failure.error),
        }
    }

    pub async fn keep(&self, reply: Value, cited: Vec<Source>) -> Result<()> {
        let (id, tool, arguments) = (self.caller.guard.id.clone(), self.tool, self.arguments.clone());
        let keep = move |shared: &Shared| shared.store.save_retrieval(&id, (tool, &arguments), &reply, &cited);
        self.caller.guard.shared.blocking(keep).await
    }

    /// The latest reply to the same call, by any agent or cell of this session.
    pub async fn kept<T: DeserializeOwned>(&self) -> Result<Option<T>> {
        let (id, tool, arguments) = (self.caller.guard.id.clone(), self.tool, self.arguments.clone());
        let find = move |shared: &Shared| shared.store.last_retrieval(&id, tool, &arguments);
        let kept = self.caller.guard.shared.blocking(find).await?;
        Ok(kept.and_then(|kept| serde_json::from_value(kept.reply).ok()))
    }
}
