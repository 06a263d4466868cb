//! Calls and events for a Rust program, on top of a connection's JSON-RPC text.

use std::{collections::HashMap, sync::Arc};

use assay_protocol::{Error, Result};
use parking_lot::Mutex;
use serde::de::DeserializeOwned;
use serde_json::{Value, json, value::RawValue};
use tokio::sync::oneshot;

use crate::{
    backend::backend_ended,
    caller::BACKEND_STATUS,
    connection::{Connection, Messages, Requests},
    host::BackendStatus,
    rpc,
};

/// Dropping it ends the connection.
pub struct Client {
    requests: Requests,
    calls: Arc<Mutex<OpenCalls>>,
}

#[derive(Default)]
struct OpenCalls {
    last_id: u64,
    replies: HashMap<u64, oneshot::Sender<Result<Box<RawValue>>>>,
    has_ended: bool,
}

impl Client {
    /// `on_event` gets each event as JSON, in order, and gets a call's events before the call returns.
    pub fn new(connection: Connection, on_event: impl FnMut(&str) + Send + 'static) -> Self {
        let calls = Arc::<Mutex<OpenCalls>>::default();
        tokio::spawn(read_messages(connection.messages, calls.clone(), on_event));
        Self { requests: connection.requests, calls }
    }

    /// Sends the request before it returns. Dropping the future only discards the reply.
    pub fn call(&self, method: &str, params: Value) -> impl Future<Output = Result<Box<RawValue>>> + Send + use<> {
        let (sender, reply) = oneshot::channel();
        let mut calls = self.calls.lock();
        if !calls.has_ended {
            calls.last_id += 1;
            let id = calls.last_id;
            calls.replies.insert(id, sender);
            drop(calls);
            self.requests.send(rpc::request(id, method, &params));
        }
        async move { reply.await.unwrap_or_else(|_| Err(backend_ended())) }
    }

    /// As `call`, with the reply read into its type.
    pub fn call_for<T: DeserializeOwned>(
        &self,
        method: &'static str,
        params: Value,
    ) -> impl Future<Output = Result<T>> + Send + use<T> {
        let reply = self.call(method, params);
        async move {
            serde_json::from_str(reply.await?.get())
                .map_err(|error| Error::unavailable(format!("Could not read the reply to {method}: {error}.")))
        }
    }

    pub fn backend_status(&self) -> impl Future<Output = Result<BackendStatus>> + Send + use<> {
        self.call_for(BACKEND_STATUS, json!({}))
    }
}

async fn read_messages(mut messages: Messages, calls: Arc<Mutex<OpenCalls>>, mut on_event: impl FnMut(&str)) {
    while let Some(message) = messages.next().await {
        if let Some(event) = rpc::event_in(&message) {
            on_event(event);
        } else if let Some((id, outcome)) = rpc::parse_reply(&message)
            && let Some(sender) = calls.lock().replies.remove(&id)
        {
            let _ = sender.send(outcome);
        }
    }
    *calls.lock() = OpenCalls { has_ended: true, ..OpenCalls::default() };
}
