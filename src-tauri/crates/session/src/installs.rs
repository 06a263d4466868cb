//! Building starter environments and installing packages, with progress as events.

use std::{collections::HashMap, path::PathBuf};

use assay_kernel::Workshop;
use assay_protocol::{Env, Error, EventKind, Language, Result, Scope};
use parking_lot::Mutex;
use tokio_util::sync::CancellationToken;

use crate::{app::Shared, live::Live, offline};

/// What the offline switch refuses.
pub const INSTALL: &str = "install packages";

/// The builds under way.
#[derive(Default)]
pub struct Builds(Mutex<HashMap<Language, CancellationToken>>);

impl Builds {
    pub fn cancel(&self, language: Language) {
        self.0.lock().get(&language).inspect(|build| build.cancel());
    }
}

/// Reports to the clients, and tells them of the end even if the work is dropped.
struct Progress<'a> {
    shared: &'a Shared,
    scope: Scope,
    language: Language,
    error: Option<String>,
}

impl<'a> Progress<'a> {
    fn new(shared: &'a Shared, scope: Scope, language: Language) -> Self {
        Self { shared, scope, language, error: Some(CANCELLED.to_owned()) }
    }

    fn line(&self, line: &str) {
        self.shared.events.emit(&self.scope, EventKind::EnvProgress { language: self.language, line: line.to_owned() });
    }

    fn finish<T>(mut self, result: Option<Result<T>>) -> Result<T> {
        let result = result.unwrap_or_else(|| Err(Error::unavailable(CANCELLED)));
        self.error = result.as_ref().err().map(|error| error.message.clone());
        result
    }
}

const CANCELLED: &str = "It was cancelled.";

impl Drop for Progress<'_> {
    fn drop(&mut self) {
        if self.scope.session_id.is_none() {
            self.shared.builds.0.lock().remove(&self.language);
        }
        self.shared
            .events
            .emit(&self.scope, EventKind::EnvFinished { language: self.language, error: self.error.take() });
    }
}

pub async fn create_starter(shared: &Shared, language: Language) -> Result<Env> {
    let cancel = shared.closing.child_token();
    if *shared.builds.0.lock().entry(language).or_insert_with(|| cancel.clone()) != cancel {
        return Err(Error::busy(format!("The starter environment for {language} is already being built.")));
    }
    let progress = Progress::new(shared, Scope::default(), language);
    let hidden = unseen(shared)?;
    let workshop = Workshop { launcher: &shared.launcher, hidden, progress: &|line| progress.line(line) };
    let building =
        offline::unless_on(shared, "build an environment", shared.environments.create_starter(language, workshop));
    let built = cancel.run_until_cancelled(building).await;
    progress.finish(built)
}

/// The caller has the user's consent.
pub async fn install(live: &Live, scope: &Scope, language: Language, packages: &[String]) -> Result<String> {
    let (shared, interpreter) = (&live.shared, interpreter(live, language).await?);
    let progress = Progress::new(shared, scope.clone(), language);
    let hidden = unseen(shared)?.into_iter().chain([live.row()?.workspace]).collect();
    let workshop = Workshop { launcher: &shared.launcher, hidden, progress: &|line| progress.line(line) };
    let installing = shared.environments.install(language, &interpreter, packages, workshop);
    let installed = live.closing.run_until_cancelled(offline::unless_on(shared, INSTALL, installing)).await;
    progress.finish(installed)
}

/// Of the environment that the session has chosen.
pub async fn interpreter(live: &Live, language: Language) -> Result<PathBuf> {
    let row = live.row()?;
    let resolve = move |shared: &Shared| {
        shared.environments.resolve(row.env(language), language, &shared.interpreters(), &row.workspace)
    };
    live.shared.blocking(resolve).await
}

/// Installers have the network, so they must see neither the data folder nor any private project.
fn unseen(shared: &Shared) -> Result<Vec<PathBuf>> {
    let private = shared.store.foreign_private_workspaces("")?.into_iter().map(|(folder, _)| folder);
    let home = shared.store.layout().home();
    Ok(private.filter(|folder| !folder.starts_with(home)).chain([home.to_owned()]).collect())
}
