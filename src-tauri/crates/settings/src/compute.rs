//! The places to run jobs: `[compute.NAME]`.

use std::collections::BTreeMap;

use assay_protocol::{Compute, ComputeKind, Error, Result, limits};
use serde::Deserialize;

use crate::Config;
use crate::document::set;
use crate::saved::id;

const LINE_BYTES: usize = 1000;
const TEXT_BYTES: usize = 4000;
const MAX_PLACES: usize = 32;

#[derive(Deserialize)]
struct ComputeTables {
    #[serde(default)]
    compute: BTreeMap<String, SavedCompute>,
}

/// A misspelt `ssh` would run a cluster's job on the laptop, so unknown keys are refused.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct SavedCompute {
    kind: ComputeKind,
    ssh: Option<String>,
    account: Option<String>,
    partition: Option<String>,
    folder: Option<String>,
    setup: Option<String>,
    notes: Option<String>,
}

impl Config {
    /// The saved places, sorted by name and unchecked. Pass one through `checked_compute` before using it.
    pub fn computes(&self) -> Result<Vec<Compute>> {
        let record = |(name, SavedCompute { kind, ssh, account, partition, folder, setup, notes })| Compute {
            name,
            kind,
            ssh,
            account,
            partition,
            folder,
            setup,
            notes,
        };
        Ok(self.read::<ComputeTables>()?.compute.into_iter().map(record).collect())
    }

    pub fn save_compute(&self, place: Compute) -> Result<Compute> {
        let place = self.checked_compute(place)?;
        self.edit_table(&["compute"], |all| {
            if all.len() >= MAX_PLACES && !all.contains_key(&place.name) {
                return Err(Error::limit(format!("There can be at most {MAX_PLACES} places. Delete one.")));
            }
            Ok(())
        })?;
        self.edit_table(&["compute", &place.name], |table| {
            set(table, "kind", Some(id(place.kind)));
            let Compute { ssh, account, partition, folder, setup, notes, .. } = &place;
            let keys = ["ssh", "account", "partition", "folder", "setup", "notes"];
            for (key, value) in keys.into_iter().zip([ssh, account, partition, folder, setup, notes]) {
                set(table, key, value.as_deref());
            }
            Ok(())
        })?;
        Ok(place)
    }

    pub fn delete_compute(&self, name: &str) -> Result<()> {
        let missing = || Error::not_found(format!("No place named \"{name:.100}\" is saved."));
        self.edit_table(&["compute"], |all| all.remove(name).map(drop).ok_or_else(missing))
    }

    /// Validates a place, trims its fields and unsets the empty ones.
    pub fn checked_compute(&self, place: Compute) -> Result<Compute> {
        let name = place.name.trim().to_owned();
        limits::check_name("place's name", &name)?;
        let invalid = |rule: &str| Error::invalid(format!("The place {name:?} cannot be used: {rule}."));
        let checked_field = |key: &str, value: Option<String>, most: usize| {
            let value = value.map(|it| it.trim().replace("\r\n", "\n")).filter(|it| !it.is_empty());
            let is_forbidden = |c: char| c.is_control() && (most == LINE_BYTES || !c.is_whitespace());
            match &value {
                Some(text) if text.len() > most => Err(invalid(&format!("`{key}` can have at most {most} bytes"))),
                Some(text) if text.contains(is_forbidden) => {
                    Err(invalid(&format!("`{key}` holds a control character")))
                }
                _ => Ok(value),
            }
        };
        checked_field("name", Some(name.clone()), LINE_BYTES)?;
        let place = Compute {
            name: name.clone(),
            kind: place.kind,
            ssh: checked_field("ssh", place.ssh, LINE_BYTES)?,
            account: checked_field("account", place.account, LINE_BYTES)?,
            partition: checked_field("partition", place.partition, LINE_BYTES)?,
            folder: checked_field("folder", place.folder, LINE_BYTES)?,
            setup: checked_field("setup", place.setup, TEXT_BYTES)?,
            notes: checked_field("notes", place.notes, TEXT_BYTES)?,
        };
        // `ssh` hands the name on to the shell that runs a ProxyCommand.
        let is_host = |alias: &String| {
            !alias.starts_with('-') && alias.chars().all(|c| c.is_alphanumeric() || "-_.@:/[]%+".contains(c))
        };
        if !place.ssh.as_ref().is_none_or(is_host) {
            return Err(invalid("`ssh` must be one alias or user@host. Put options in your ssh config"));
        }
        if place.folder.as_ref().is_some_and(|folder| folder.contains('$')) {
            return Err(invalid("variables in `folder` are not filled in. Write the path out"));
        }
        Ok(place)
    }
}
