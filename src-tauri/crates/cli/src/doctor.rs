//! `assay doctor`: what works on this machine.

use assay_protocol::Result;
use assay_session::{App, Verdict};

use crate::terminal::{self, out};

/// Succeeds unless something is broken that Assay needs, or that the user has set up.
pub async fn doctor() -> Result<bool> {
    let app = App::open(|_| {})?;
    let findings = terminal::until_done(&app, app.diagnose()).await?;
    for finding in &findings {
        let mark = match finding.verdict {
            Verdict::Works => "ok",
            Verdict::Lacking => "note",
            Verdict::Broken => "FAIL",
        };
        out(&format!("{mark:<5} {:<12} {}\n", finding.subject, finding.detail));
    }
    Ok(findings.iter().all(|finding| finding.verdict != Verdict::Broken))
}
