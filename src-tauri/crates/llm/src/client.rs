//! A model that can be asked, with retries.

use std::fmt;
use std::sync::Arc;
use std::time::{Duration, Instant};

use assay_protocol::ModelCheck;
use futures_util::TryFutureExt;
use parking_lot::Mutex;
use serde_json::json;

use crate::connection::Target;
use crate::error::Failure;
use crate::exchange::Exchange;
use crate::limits::LISTED_PAGES;
use crate::wire::{self, Concessions, Outgoing};
use crate::{Connection, Error, ErrorKind, Item, Part, Patience, Progress, Reply, Request, ToolSpec, address, local};

/// Someone is watching the settings screen, but a local model may have to load first.
const CHECK: Duration = Duration::from_secs(120);
const LISTING: Duration = Duration::from_secs(20);

/// Cheap to make and to clone. Nothing is sent until it is asked.
#[derive(Clone)]
pub struct Client {
    target: Arc<Target>,
    patience: Patience,
    concessions: Arc<Mutex<Concessions>>,
}

impl Client {
    pub fn new(connection: Connection) -> Result<Self, Error> {
        let target = Arc::new(Target::new(connection)?);
        let concessions = Arc::new(Mutex::new(Concessions::known(&target)));
        Ok(Self { target, patience: Patience::default(), concessions })
    }

    pub fn with_patience(self, patience: Patience) -> Self {
        Self { patience, ..self }
    }

    /// Asks for one reply, and retries passing faults. Dropping the future closes the connection.
    pub async fn complete(
        &self,
        request: &Request,
        progress: &(dyn Fn(Progress) + Send + Sync),
    ) -> Result<Reply, Error> {
        self.complete_while(request, progress, &|| Ok(())).await
    }

    /// As `complete`, but `may_send` is asked before every try, and again after that try's `Progress::Sending`.
    pub async fn complete_while(
        &self,
        request: &Request,
        progress: &(dyn Fn(Progress) + Send + Sync),
        may_send: &(dyn Fn() -> Result<(), Error> + Send + Sync),
    ) -> Result<Reply, Error> {
        if self.target.model.is_empty() {
            return Err(Error::new(ErrorKind::UnknownModel, "No model is named. Enter or pick one in Settings."));
        }
        let mut concessions = *self.concessions.lock();
        let mut attempt = 0;
        loop {
            may_send()?;
            let mut shown = String::new();
            let outcome = match self.encode(request, concessions).await {
                Ok(outgoing) => {
                    progress(Progress::Sending { url: address::shown(&outgoing.url), body: outgoing.body.clone() });
                    may_send()?;
                    self.attempt(outgoing, &mut shown, progress).await
                }
                Err(failure) => Err(failure),
            };
            let failure = match outcome {
                Ok(reply) => {
                    // Kept only now that they are known to have helped.
                    *self.concessions.lock() = concessions.lasting();
                    return Ok(reply);
                }
                Err(failure) => failure,
            };
            let conceded = concessions.after(&failure, request);
            let wait = self.patience.wait(attempt + 1, &failure);
            if conceded.is_none() && wait.is_none() {
                return Err(failure.into_error(&self.target.secrets));
            }
            if !shown.is_empty() {
                progress(Progress::Reset);
            }
            let cause = failure.cause(&self.target.secrets);
            tracing::warn!(model = self.target.model, cause, ?conceded, "asking the model again");
            if let Some(conceded) = conceded {
                concessions = conceded;
            } else if let Some(wait) = wait {
                attempt += 1;
                progress(Progress::Retry { attempt, wait, cause });
                tokio::time::sleep(wait).await;
            }
        }
    }

    async fn encode<'a>(&'a self, request: &'a Request, concessions: Concessions) -> Result<Outgoing<'a>, Failure> {
        Ok(match local::ollama(&self.target, self.patience.silence).await? {
            Some(model) => wire::ollama::encode(&self.target, model, request, concessions)?,
            None => self.target.wire.encode(&self.target, request, concessions),
        })
    }

    async fn attempt(
        &self,
        outgoing: Outgoing<'_>,
        shown: &mut String,
        progress: &(dyn Fn(Progress) + Send + Sync),
    ) -> Result<Reply, Failure> {
        let mut on_text = |text: &str| {
            if !text.is_empty() {
                shown.push_str(text);
                progress(Progress::Text(text.to_owned()));
            }
        };
        let reply =
            Exchange { target: &self.target, silence: self.patience.silence }.reply(outgoing, &mut on_text).await?;
        // Only the end of a reply can reveal that its start was reasoning, and some servers send no deltas.
        if *shown != reply.said.text {
            if !shown.is_empty() {
                progress(Progress::Reset);
            }
            progress(Progress::Text(reply.said.text.clone()));
        }
        Ok(reply)
    }

    /// Asks for one word, without retries, and finds out whether the model takes tools.
    pub async fn check(&self) -> Result<ModelCheck, Error> {
        let client = self.clone().with_patience(Patience { retries: 0, ..self.patience });
        let tool = ToolSpec {
            name: "note".to_owned(),
            description: "Keeps a note. Not needed now.".to_owned(),
            parameters: json!({"type": "object", "properties": {"text": {"type": "string"}}}),
        };
        let items = vec![Item::User(vec![Part::Text("Reply with the one word: ready".to_owned())])];
        let mut request = Request { system: String::new(), items, tools: vec![tool] };
        loop {
            let (start, takes_tools) = (Instant::now(), !request.tools.is_empty());
            match self.within(CHECK, client.complete(&request, &|_| {})).await {
                Ok(_) => return Ok(ModelCheck { elapsed_ms: start.elapsed().as_millis() as u64, takes_tools }),
                Err(error) if error.kind == ErrorKind::NoTools && takes_tools => request.tools.clear(),
                Err(error) => return Err(error),
            }
        }
    }

    /// In tokens: the setting, else what a server of one's own really has. Waits a few seconds at most.
    pub async fn context_length(&self) -> Option<u64> {
        match self.target.context_length {
            Some(tokens) => Some(tokens),
            None => local::context_length(&self.target).await,
        }
    }

    /// The ids that the provider lists, sorted.
    pub async fn models(&self) -> Result<Vec<String>, Error> {
        let Target { wire, secrets, .. } = &*self.target;
        let exchange = Exchange { target: &self.target, silence: self.patience.silence };
        let listing = async {
            let (mut models, mut next) = (Vec::new(), wire.models_url(&self.target, None));
            for _ in 0..LISTED_PAGES {
                let Some(url) = next else { break };
                let page = exchange.get(url).await?;
                models.extend(wire.models(&self.target, &page)?);
                next = wire.models_url(&self.target, Some(&page));
            }
            Ok::<_, Failure>(models)
        };
        let mut models = self.within(LISTING, listing.map_err(|failure| failure.into_error(secrets))).await?;
        models.sort();
        models.dedup();
        Ok(models)
    }

    async fn within<T>(&self, limit: Duration, work: impl Future<Output = Result<T, Error>>) -> Result<T, Error> {
        tokio::time::timeout(limit, work).await.unwrap_or_else(|_| {
            let cause = format!("{} did not finish answering in {} s", self.target.server(), limit.as_secs());
            Err(Failure::passing(cause).into_error(&[]))
        })
    }
}

impl fmt::Debug for Client {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Client").field("server", &self.target.server()).field("model", &self.target.model).finish()
    }
}
