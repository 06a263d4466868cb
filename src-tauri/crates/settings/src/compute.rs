//! The places to run jobs: `[compute.NAME]`.

use std::collections::BTreeMap;

use assay_protocol::{Compute, ComputeKind, Error, Result, limits};
use serde::Deserialize;

use crate::Config;
use crate::document::set;
use crate::saved::id;

const LINE_BYTES: usize = 1000;
const TEXT_BYTES: usize = 4000;
const MOST_PLACES: usize = 32;

#[derive(Deserialize)]
struct Places {
    #[serde(default)]
    compute: BTreeMap<String, Place>,
}

/// A misspelt `ssh` would run a cluster's job on the laptop, so unknown keys are refused.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Place {
    kind: ComputeKind,
    ssh: Option<String>,
    account: Option<String>,
    partition: Option<String>,
    folder: Option<String>,
    setup: Option<String>,
    notes: Option<String>,
}

impl Config {
    /// By name, as they are written. Pass one through `checked_compute` before it is used.
    pub fn computes(&self) -> Result<Vec<Compute>> {
        let record = |(name, Place { kind, ssh, account, partition, folder, setup, notes })| Compute {
            name,
            kind,
            ssh,
            account,
            partition,
            folder,
            setup,
            notes,
        };
        Ok(self.read::<Places>()?.compute.into_iter().map(record).collect())
    }

    pub fn save_compute(&self, place: Compute) -> Result<Compute> {
        let place = self.checked_compute(place)?;
        self.edit_table(&["compute"], |all| match all.len() >= MOST_PLACES && !all.contains_key(&place.name) {
            true => Err(Error::limit(format!("There can be at most {MOST_PLACES} places. Delete one."))),
            false => Ok(()),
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

    /// Trimmed, and with empty fields unset.
    pub fn checked_compute(&self, place: Compute) -> Result<Compute> {
        let name = place.name.trim().to_owned();
        limits::check_name("place's name", &name)?;
        let wrong = |rule: &str| Error::invalid(format!("The place {name:?} cannot be used: {rule}."));
        let tidy = |key: &str, value: Option<String>, most: usize| {
            let value = value.map(|it| it.trim().replace("\r\n", "\n")).filter(|it| !it.is_empty());
            let is_odd = |c: char| c.is_control() && (most == LINE_BYTES || !c.is_whitespace());
            match &value {
                Some(text) if text.len() > most => Err(wrong(&format!("`{key}` can have at most {most} bytes"))),
                Some(text) if text.contains(is_odd) => Err(wrong(&format!("`{key}` holds a control character"))),
                _ => Ok(value),
            }
        };
        tidy("name", Some(name.clone()), LINE_BYTES)?;
        let place = Compute {
            name: name.clone(),
            kind: place.kind,
            ssh: tidy("ssh", place.ssh, LINE_BYTES)?,
            account: tidy("account", place.account, LINE_BYTES)?,
            partition: tidy("partition", place.partition, LINE_BYTES)?,
            folder: tidy("folder", place.folder, LINE_BYTES)?,
            setup: tidy("setup", place.setup, TEXT_BYTES)?,
            notes: tidy("notes", place.notes, TEXT_BYTES)?,
        };
        // `ssh` hands the name on to the shell that runs a ProxyCommand.
        let is_host = |alias: &String| {
            !alias.starts_with('-') && alias.chars().all(|c| c.is_alphanumeric() || "-_.@:/[]%+".contains(c))
        };
        if !place.ssh.as_ref().is_none_or(is_host) {
            return Err(wrong("`ssh` must be one alias or user@host. Put options in your ssh config"));
        }
        if place.folder.as_ref().is_some_and(|folder| folder.contains('$')) {
            return Err(wrong("variables in `folder` are not filled in. Write the path out"));
        }
        Ok(place)
    }
}
