//! Reads a call's arguments into their type, and says in plain words what is wrong with them.

use serde::de::DeserializeOwned;
use serde_json::Value;

const CAUSE_CHARS: usize = 400;

/// Reads the arguments. The error is a clause for a longer message, such as "`limit` is wrong: …".
pub fn decode<T: DeserializeOwned>(arguments: Value) -> Result<T, String> {
    serde_path_to_error::deserialize(arguments).map_err(|error| {
        let cause: String = without_rust_types(error.inner().to_string()).chars().take(CAUSE_CHARS).collect();
        match error.path().iter().next() {
            Some(_) => format!("`{}` is wrong: {cause}", error.path()),
            None => cause,
        }
    })
}

fn without_rust_types(cause: String) -> String {
    let Some((found, wanted)) = cause.rsplit_once(", expected ") else { return cause };
    let wanted = match wanted {
        "u8" => "a whole number from 0 to 255",
        "u16" => "a whole number from 0 to 65,535",
        "u32" => "a whole number from 0 to 4,294,967,295",
        "u64" | "usize" => "a whole number, 0 or more",
        "i32" | "i64" => "a whole number",
        "f32" | "f64" => "a number",
        "a sequence" => "a list",
        other => other,
    };
    format!("{found}, expected {wanted}")
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn a_wrong_type_is_named_as_a_user_would() {
        let cause = |value| decode::<std::collections::BTreeMap<String, usize>>(json!({"limit": value})).unwrap_err();
        assert_eq!(
            cause(json!("5")),
            r#"`limit` is wrong: invalid type: string "5", expected a whole number, 0 or more"#
        );
        assert!(cause(json!("5".repeat(10_000))).len() < 2 * CAUSE_CHARS);
        assert_eq!(decode::<Vec<u8>>(json!(7)).unwrap_err(), "invalid type: integer `7`, expected a list");
    }
}
