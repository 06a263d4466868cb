//! Reads the offline switch, even from a damaged config.toml.

use serde::Deserialize;

use crate::Config;

#[derive(Deserialize)]
struct Switch {
    #[serde(default)]
    offline: bool,
}

impl Config {
    /// Whether offline mode is on. If the file is damaged, it counts as on unless the text clearly does not turn it on.
    pub fn is_offline(&self) -> bool {
        match self.document.read::<Switch>() {
            Ok(switch) => switch.offline,
            Err(_) => self.document.text().ok().is_none_or(|text| may_say_offline(&text)),
        }
    }

    /// Why config.toml cannot be read.
    pub fn problem(&self) -> Option<String> {
        self.saved_or_default().1.map(|error| error.message)
    }
}

fn may_say_offline(text: &str) -> bool {
    let mut lines = text.lines().map(|line| line.split('#').next().unwrap_or_default().replace([' ', '\t'], ""));
    text.contains('\0') || lines.any(|line| line.contains("offline") && line != "offline=false")
}
