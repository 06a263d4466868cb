//! `assay doctor`: what works on this machine, the choice after a damaged store, and the support bundle.

use std::path::PathBuf;

use assay_protocol::{Api, Result, params::NoParams};
use assay_session::{App, Finding, Health};

use crate::{
    lifetime,
    terminal::{self, out},
};

#[derive(clap::Args)]
pub struct Options {
    /// Also write a support bundle, which holds no keys or data, to this new file
    #[arg(long, value_name = "FILE")]
    bundle: Option<PathBuf>,
    /// After a damaged store was set aside, bring back the sessions of the last backup
    #[arg(long, conflicts_with_all = ["bundle", "decline_backup"])]
    restore_backup: bool,
    /// After a damaged store was set aside, go on without the backup
    #[arg(long, conflicts_with = "bundle")]
    decline_backup: bool,
}

/// Succeeds unless something is broken that Assay needs, or that the user has set up.
pub async fn doctor(options: Options) -> Result<bool> {
    if options.restore_backup || options.decline_backup {
        return resolve_damaged_store(options.restore_backup).await;
    }
    let diagnosis = async {
        let app = App::open(|_| {})?;
        let work = async { Ok((app.diagnose().await?, app.get_settings(NoParams {}).await?)) };
        lifetime::run_then_shut_down(&app, work).await
    }
    .await;
    // The bundle is written even if the application does not open, since that is when it is most needed.
    let (findings, settings) = match &diagnosis {
        Ok((findings, settings)) => (findings.as_slice(), Some(settings)),
        Err(_) => (&[][..], None),
    };
    for finding in findings {
        let mark = match finding.verdict {
            Health::Works => "ok",
            Health::Lacking => "note",
            Health::Broken => "FAIL",
        };
        out(&format!("{mark:<5} {:<12} {}\n", finding.subject, finding.detail));
    }
    if let Some(path) = &options.bundle {
        Finding::write_bundle(path, findings, settings)?;
        out(&format!("The support bundle is at \"{}\". It has not been sent anywhere.\n", path.display()));
    }
    Ok(diagnosis?.0.iter().all(|finding| finding.verdict != Health::Broken))
}

async fn resolve_damaged_store(restores: bool) -> Result<bool> {
    let app = App::open(|_| {})?;
    let choice =
        async { if restores { app.restore_backup(NoParams {}).await } else { app.decline_backup(NoParams {}).await } };
    lifetime::run_then_shut_down(&app, choice).await?;
    out(if restores { "The backup's sessions are back.\n" } else { "Going on without the backup.\n" });
    terminal::warn_of_damage(&app);
    Ok(true)
}
