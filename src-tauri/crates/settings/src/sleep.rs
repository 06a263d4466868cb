//! The settings that say when an idle kernel sleeps.

use assay_protocol::{Error, Result};

use crate::Config;
use crate::saved::SavedSettings;

const DEFAULT_AFTER_S: u64 = 0;
const MAX_AFTER_S: u64 = 366 * 24 * 3600;
const DEFAULT_LIMIT_BYTES: u64 = 4 << 30;
const MAX_LIMIT_BYTES: u64 = 1 << 50;

impl Config {
    /// The idle seconds after which a kernel sleeps. 0 means never.
    pub fn sleep_after_s(&self) -> u64 {
        after_s(&self.saved_or_default().0)
    }

    /// An idle kernel that holds more neither sleeps nor takes a checkpoint.
    pub fn sleep_limit_bytes(&self) -> u64 {
        limit_bytes(&self.saved_or_default().0)
    }
}

pub(crate) fn after_s(saved: &SavedSettings) -> u64 {
    saved.sleep_after_s.unwrap_or(DEFAULT_AFTER_S).min(MAX_AFTER_S)
}

pub(crate) fn limit_bytes(saved: &SavedSettings) -> u64 {
    saved.sleep_limit_bytes.unwrap_or(DEFAULT_LIMIT_BYTES)
}

pub(crate) fn checked_after_s(seconds: u64) -> Result<i64> {
    if seconds > MAX_AFTER_S {
        return Err(Error::limit(format!(
            "The idle time can be at most {MAX_AFTER_S} seconds. For never, set it to 0."
        )));
    }
    Ok(seconds.cast_signed())
}

pub(crate) fn checked_limit_bytes(bytes: u64) -> Result<i64> {
    if bytes > MAX_LIMIT_BYTES {
        return Err(Error::limit(format!(
            "The size limit for sleep can be at most {MAX_LIMIT_BYTES} bytes. Give a smaller one."
        )));
    }
    Ok(bytes.cast_signed())
}
