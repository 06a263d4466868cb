//! Named text that the window keeps between runs. A name that begins with `sessions/ID/` is deleted with that session.

use assay_protocol::{Error, Result, SessionId, WindowState};

use crate::{Store, sql::Queries};

/// The limit for a name, which can hold a file's path.
const NAME_BYTES: usize = 8 << 10;
const VALUE_MIB: usize = 8;
/// The limit for all values together, since the window reads them all as it opens.
const TOTAL_MIB: usize = 32;
const MOST_VALUES: usize = 10_000;

impl Store {
    pub fn window_state(&self) -> Result<WindowState> {
        let rows = self.read(|db| db.all("SELECT name, value FROM window_state", [], |row| Ok(row.try_into()?)))?;
        Ok(WindowState { values: rows.into_iter().collect() })
    }

    /// Stores a value, or removes it if it is `None`. If the value is refused, the previous one stays.
    pub fn save_window_state(&self, name: &str, value: Option<&str>) -> Result<()> {
        if name.is_empty() {
            return Err(Error::invalid("A kept value needs a name."));
        }
        if name.len() > NAME_BYTES {
            return Err(Error::limit(format!("The name of a kept value can have at most {NAME_BYTES} bytes.")));
        }
        let Some(value) = value else {
            return self.write(|db| db.run("DELETE FROM window_state WHERE name = ?1", [name]).map(drop));
        };
        if value.len() > VALUE_MIB << 20 {
            return Err(Error::limit(format!(
                "Unsent text of more than {VALUE_MIB} MiB is not kept once the window closes. Send or save it first."
            )));
        }
        let session_id =
            name.strip_prefix("sessions/").and_then(|rest| rest.split_once('/')).map(|(id, _)| SessionId::from(id));
        self.write(|db| {
            if let Some(id) = &session_id {
                self.find_session(db, id)?;
            }
            let sql = "INSERT OR REPLACE INTO window_state (name, session_id, value) VALUES (?1, ?2, ?3)";
            db.run(sql, (name, &session_id, value))?;
            let sql = "SELECT count(*) > ?1 OR sum(octet_length(name) + octet_length(value)) > ?2 FROM window_state";
            if db.value(sql, [MOST_VALUES, TOTAL_MIB << 20])? == Some(true) {
                return Err(Error::limit(format!(
                    "The window keeps at most {MOST_VALUES} unsent texts, of {TOTAL_MIB} MiB in all, so this one is \
                     lost when it closes. Send, save or discard some."
                ))
                .into());
            }
            Ok(())
        })
    }
}

#[cfg(test)]
mod tests {
    use assay_protocol::ErrorKind;

    use super::*;

    #[test]
    fn a_refused_value_leaves_the_last_one() {
        let home = tempfile::tempdir().unwrap();
        let store = Store::open(home.path().to_owned()).unwrap();
        let refusal = |name: &str, value: &str| store.save_window_state(name, Some(value)).unwrap_err().kind;
        let largest = "x".repeat(VALUE_MIB << 20);
        for (name, value) in [("a", largest.as_str()), ("b", &largest), ("c", &largest), ("d", "short")] {
            store.save_window_state(name, Some(value)).unwrap();
        }
        assert_eq!(refusal("d", &largest), ErrorKind::Limit);
        assert_eq!(refusal("a", &format!("{largest}x")), ErrorKind::Limit);
        assert_eq!(refusal("sessions/gone/draft", "text"), ErrorKind::NotFound);
        assert_eq!(store.window_state().unwrap().values["d"], "short");

        store.save_window_state("a", None).unwrap();
        store.save_window_state("d", Some(&largest)).unwrap();
        assert!(store.window_state().unwrap().values.keys().eq(["b", "c", "d"]));
    }
}
