//! Runs the application off the GUI thread, and hands it calls in the order that they came.

use std::sync::Arc;

use assay_protocol::Event;
use assay_session::App;
use serde_json::Value;
use tauri::{
    async_runtime,
    ipc::{InvokeResolver, InvokeResponseBody},
};
use tokio::sync::{OnceCell, mpsc, oneshot};

use crate::in_flight::Ticket;

#[expect(clippy::large_enum_variant, reason = "nearly every request is the large one")]
enum Request {
    Call { method: String, params: Value, resolver: InvokeResolver, ticket: Ticket },
    IsWorking { answer: oneshot::Sender<bool> },
    ShutDown { done: oneshot::Sender<()> },
}

pub struct Backend {
    requests: mpsc::UnboundedSender<Request>,
}

impl Backend {
    /// Returns at once, so the store opens while the window does.
    pub fn start(sink: impl Fn(Event) + Send + Sync + 'static) -> Self {
        let (requests, inbox) = mpsc::unbounded_channel();
        async_runtime::spawn(async move { serve(App::open(sink), inbox).await });
        Self { requests }
    }

    pub fn call(&self, method: String, params: Value, resolver: InvokeResolver, ticket: Ticket) {
        // This fails only as the process ends, when nobody is left to hear a reply.
        let _ = self.requests.send(Request::Call { method, params, resolver, ticket });
    }

    pub async fn is_working(&self) -> bool {
        let (answer, answered) = oneshot::channel();
        self.requests.send(Request::IsWorking { answer }).is_ok() && answered.await.unwrap_or(false)
    }

    /// Starts the shutdown, unless that was done. The receiver hears when the kernels are saved and have ended.
    pub fn shut_down(&self) -> oneshot::Receiver<()> {
        let (done, finished) = oneshot::channel();
        let _ = self.requests.send(Request::ShutDown { done });
        finished
    }
}

/// If the application did not open, every call is refused with the reason, and the window shows it.
async fn serve(app: assay_protocol::Result<App>, mut inbox: mpsc::UnboundedReceiver<Request>) {
    let shutdown = Arc::new(OnceCell::<()>::new());
    while let Some(request) = inbox.recv().await {
        match (request, &app) {
            (Request::Call { method, params, resolver, ticket }, Ok(app)) => {
                let reply = app.submit(method, params);
                async_runtime::spawn(async move {
                    match reply.await {
                        Ok(json) => resolver.resolve(InvokeResponseBody::Json(Box::<str>::from(json).into())),
                        Err(refusal) => resolver.reject(refusal),
                    }
                    drop(ticket);
                });
            }
            (Request::Call { resolver, .. }, Err(refusal)) => resolver.reject(refusal),
            (Request::IsWorking { answer }, app) => {
                let _ = answer.send(app.as_ref().is_ok_and(|app| app.is_working()));
            }
            (Request::ShutDown { done }, Ok(app)) => {
                // Calls go on meanwhile, so that a slow save can be skipped.
                let (app, shutdown) = (app.clone(), shutdown.clone());
                async_runtime::spawn(async move {
                    shutdown.get_or_init(|| app.shutdown()).await;
                    let _ = done.send(());
                });
            }
            (Request::ShutDown { done }, Err(_)) => {
                let _ = done.send(());
            }
        }
    }
}
