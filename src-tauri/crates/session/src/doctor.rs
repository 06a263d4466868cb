//! Tries each part for real, and says what works.

use assay_protocol::{
    Api, CellStatus, Error, KeyStorage, Language, Result,
    params::{CreateSession, NoParams, OnKernel, RunRepl},
};

use crate::{
    App,
    models::{Model, refusal},
};

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Verdict {
    Works,
    /// Assay is usable without it.
    Lacking,
    Broken,
}

#[derive(Debug, Clone)]
pub struct Finding {
    pub subject: String,
    pub verdict: Verdict,
    pub detail: String,
}

fn finding(subject: impl ToString, tried: Result<String>, if_not: Verdict) -> Finding {
    let (verdict, detail) = tried.map_or_else(|error| (if_not, error.message), |detail| (Verdict::Works, detail));
    Finding { subject: subject.to_string(), verdict, detail }
}

impl App {
    pub async fn diagnose(&self) -> Result<Vec<Finding>> {
        let settings = self.get_settings(NoParams {}).await?;
        let readable =
            settings.problem.map_or(Ok("config.toml can be read".to_owned()), |why| Err(Error::invalid(why)));
        let keys = match settings.key_storage {
            KeyStorage::Keychain => Ok("in the system's keychain".to_owned()),
            KeyStorage::File { path } => Err(Error::unavailable(format!("No keychain answers, so keys go to {path}."))),
        };
        let session = self.create_session(CreateSession { name: Some("Doctor".into()), ..Default::default() }).await?;
        let id = session.session_id;
        // Claimed now, since a session cannot be claimed once the app is closing, and this one must not stay.
        let claim = self.claim(&id)?;
        let (python, r) = tokio::join!(self.try_kernel(&id, Language::Python), self.try_kernel(&id, Language::R));
        self.delete(claim).await?;
        let model = self.try_model().await;
        let sandbox = self.sandbox_status(NoParams {}).await?;
        let gaps: Vec<_> = sandbox
            .checks
            .into_iter()
            .filter(|check| !check.holds)
            .map(|check| format!(" Not true: {}.", check.claim))
            .collect();
        let advice = sandbox.advice.map(|advice| format!(" {advice}")).unwrap_or_default();
        let sandbox = match gaps.is_empty() && sandbox.name != "none" {
            true => Ok(format!("{}{advice}", sandbox.name)),
            false => Err(Error::unavailable(format!("{}.{}{advice}", sandbox.name, gaps.concat()))),
        };
        let needed = |is_set_up: bool| if is_set_up { Verdict::Broken } else { Verdict::Lacking };
        Ok(vec![
            finding("Data folder", Ok(settings.data_folder), Verdict::Broken),
            finding("Settings", readable, Verdict::Broken),
            finding("Keys", keys, Verdict::Lacking),
            finding("Sandbox", sandbox, Verdict::Lacking),
            finding(Language::Python, python, Verdict::Broken),
            finding(Language::R, r, needed(settings.rscript.is_some())),
            finding("Model", model, needed(settings.default_model.is_some())),
        ])
    }

    async fn try_kernel(&self, session_id: &str, language: Language) -> Result<String> {
        let (session_id, language) = (session_id.to_owned(), Some(language));
        let kernel = self.start_kernel(OnKernel { session_id: session_id.clone(), language }).await?;
        let cell = self.run_repl(RunRepl { session_id, code: "6 * 7".into(), language }).await?.cell;
        match kernel.environment {
            Some(found) if cell.status == Some(CellStatus::Ok) => {
                Ok(format!("{} at {}", found.runtime_version, found.interpreter))
            }
            _ => Err(Error::unavailable(cell.error.unwrap_or_default())),
        }
    }

    async fn try_model(&self) -> Result<String> {
        let access = self.shared.blocking(|shared| shared.config.model(None)).await?;
        let name = access.model.clone();
        let check = self.shared.closing.run_until_cancelled(Model::new(&name, access)?.client.check()).await;
        let check = check.ok_or_else(|| Error::unavailable("The check was interrupted."))?.map_err(refusal)?;
        let tools = if check.takes_tools { "" } else { "; it takes no tools, so it works through fences" };
        Ok(format!("{name} answered in {} ms{tools}", check.elapsed_ms))
    }
}
