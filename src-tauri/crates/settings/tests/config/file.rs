//! config.toml, as people and other processes leave it.

use std::collections::BTreeMap;

use assay_protocol::params::UpdateSettings;
use assay_protocol::{Language, Theme};

use crate::*;

fn dark() -> UpdateSettings {
    UpdateSettings { theme: Some(Theme::Dark), ..UpdateSettings::default() }
}

#[test]
fn comments_unknown_keys_and_line_ends_are_kept() {
    let text = "# Mine\ntheme = \"light\" # by day\nfuture = 1\n\n[compute.big]\n# Ours\nkind = 'slurm'\n";
    for text in [text.to_owned(), text.replace('\n', "\r\n")] {
        let home = Home::new();
        home.write(&text);
        home.open(&[]).update(dark()).unwrap();
        assert_eq!(home.text("config.toml"), text.replace("light", "dark"));
    }
    let home = Home::new();
    home.write("# Only a heading");
    home.open(&[]).update(dark()).unwrap();
    assert_eq!(home.text("config.toml"), "# Only a heading\ntheme = \"dark\"\n");
}

#[test]
fn any_way_of_writing_a_model_is_read_and_edited() {
    let table = "[models.µ]\nprovider = 'ollama'\nmodel = 'µ'\n".replace(".µ", ".'µ'");
    let utf16 = |unit: fn(u16) -> [u8; 2]| format!("\u{feff}{table}").encode_utf16().flat_map(unit).collect::<Vec<_>>();
    for bytes in [
        format!("\u{feff}{table}").into_bytes(),
        utf16(u16::to_le_bytes),
        utf16(u16::to_be_bytes),
        "models = { 'µ' = { provider = 'ollama', model = 'µ' } }".into(),
        "models.'µ'.provider = 'ollama'\nmodels.'µ'.model = 'µ'".into(),
    ] {
        let home = Home::new();
        home.write(bytes);
        let config = home.open(&[]);
        config.save_model(draft("a.b \"c\"] #", Some("k"))).unwrap();
        assert_eq!(config.model(None).unwrap().model, "µ");
        assert_eq!(config.model(Some("a.b \"c\"] #")).unwrap().api_key, key("k"));
    }
}

#[test]
fn a_broken_file_is_reported_and_left_alone() {
    for (bytes, words) in [
        (b"\n[models.a]\napi_key = hunter2".to_vec(), "line 3"),
        (b"python = \"C:\\Users\\me\"".to_vec(), "single quotes"),
        (b"theme = 'blue'".to_vec(), "dark"),
        (b"[models.a]\nprovider = 'ollama'".to_vec(), "`model`"),
        (b"# caf\xe9".to_vec(), "UTF-8"),
        (format!("a = {}", "[".repeat(100_000)).into_bytes(), "line 1"),
        (vec![b'#'; (1 << 20) + 1], "1 MiB"),
    ] {
        let home = Home::new();
        home.write(&bytes);
        let config = home.open(&[]);
        let problem = config.settings().problem.unwrap();
        assert!(
            problem.contains(words) && problem.contains("config.toml") && !problem.contains("hunter2"),
            "{problem}"
        );
        assert_eq!(config.update(dark()).unwrap_err().message, problem);
        assert_eq!(config.save_model(draft("m", Some("k"))).unwrap_err().message, problem);
        assert_eq!(config.model(None).unwrap_err().message, problem);
        assert!(std::fs::read(home.path("config.toml")).unwrap() == bytes && !home.path("keys.json").exists());
    }
}

#[test]
fn writers_side_by_side_lose_nothing() {
    let home = Home::new();
    let reader = home.open(&[]);
    assert_eq!(reader.model_name(None), None);
    std::thread::scope(|scope| {
        for number in 0..6 {
            let config = home.open(&[]);
            scope.spawn(move || config.save_model(draft("m", Some(&number.to_string()))).unwrap());
        }
    });
    let key_of = |name: &str| reader.model(Some(name)).unwrap().api_key.unwrap().expose().to_owned();
    let mut keys: Vec<_> = reader.settings().models.iter().map(|model| key_of(&model.name)).collect();
    keys.sort();
    assert_eq!(keys, ["0", "1", "2", "3", "4", "5"]);
}

#[test]
fn an_interpreter_is_set_and_cleared() {
    let home = Home::new();
    let config = home.open(&[]);
    for (typed, kept) in [(" \"C:\\My Env\\python.exe\" ", Some("C:\\My Env\\python.exe")), ("", None)] {
        config.update(UpdateSettings { python: Some(typed.to_owned()), ..dark() }).unwrap();
        assert_eq!((config.interpreter(Language::Python).as_deref(), config.interpreter(Language::R)), (kept, None));
    }
}

#[test]
fn other_features_have_their_own_tables() {
    #[derive(serde::Deserialize)]
    struct Places {
        compute: BTreeMap<String, BTreeMap<String, String>>,
    }
    let home = Home::new();
    let config = home.open(&[]);
    config.edit_table(&["compute", "big"], |table| Ok(table.insert("kind", toml_edit::value("slurm")))).unwrap();
    assert_eq!(home.text("config.toml"), "[compute.big]\nkind = \"slurm\"\n");
    assert_eq!(config.read::<Places>().unwrap().compute["big"]["kind"], "slurm");
    assert!(config.edit_table(&["theme"], |table| Ok(table.insert("a", toml_edit::value(1)))).is_err());
}

#[cfg(unix)]
#[test]
fn a_link_stays_a_link_and_keys_are_private() {
    use std::os::unix::fs::{PermissionsExt, symlink};
    let home = Home::new();
    let dotfiles = Home::new();
    dotfiles.write("");
    symlink(dotfiles.path("config.toml"), home.path("config.toml")).unwrap();
    home.open(&[]).save_model(draft("m", Some("k"))).unwrap();
    assert!(dotfiles.text("config.toml").contains("[models.m]"));
    assert_eq!(home.path("keys.json").metadata().unwrap().permissions().mode() & 0o777, 0o600);
}
