//! Saved models and their secrets.

use assay_protocol::params::{HeaderDraft, UpdateSettings};
use assay_protocol::{ErrorKind, KeyStorage};

use crate::*;

fn header(name: &str, value: Option<&str>) -> HeaderDraft {
    HeaderDraft { name: name.to_owned(), value: value.map(Secret::new) }
}

fn with_secrets() -> (Home, Config) {
    let home = Home::new();
    let headers = Some(vec![header("X-Campus", Some("secret-pass")), header("", Some(""))]);
    home.open(&[]).save_model(ModelDraft { headers, ..draft("m", Some(" secret-key\n")) }).unwrap();
    let config = home.open(&[]);
    (home, config)
}

#[test]
fn with_no_model_the_error_says_how_to_connect_one() {
    let error = Home::new().open(&[]).model(Some("any")).unwrap_err();
    assert!(error.kind == ErrorKind::Unavailable && error.message.contains("Settings"), "{error}");
}

#[test]
fn secrets_are_kept_apart_and_go_with_their_model() {
    let (home, config) = with_secrets();
    let settings = config.settings();
    assert!(!format!("{settings:?}{}", home.text("config.toml")).contains("secret-"));
    assert!(settings.models[0].has_key && settings.models[0].headers == ["X-Campus"]);
    assert_eq!(settings.key_storage, KeyStorage::File { path: home.path("keys.json").display().to_string() });

    config.save_model(ModelDraft { headers: Some(vec![header("x-campus", None)]), ..edit("m") }).unwrap();
    let access = config.model(Some(config.model_choice("other-id").as_str())).unwrap();
    assert_eq!((&*access.model, access.api_key), ("other-id", key("secret-key")));
    assert_eq!(access.headers, [("x-campus".to_owned(), Secret::new("secret-pass"))]);

    config.save_model(ModelDraft { api_key: key(""), ..edit("m") }).unwrap();
    assert!(!home.text("keys.json").contains("secret-key") && home.text("keys.json").contains("secret-pass"));
    config.delete_model("m").unwrap();
    assert_eq!((home.text("keys.json").trim(), config.model_name(None)), ("{}", None));
}

#[test]
fn saved_secrets_never_go_to_another_server() {
    let (_home, config) = with_secrets();
    let at =
        |url: &str| ModelDraft { provider: Provider::OpenaiCompatible, base_url: Some(url.to_owned()), ..edit("m") };
    assert_eq!(config.draft(&at("https://API.deepseek.com/v1")).unwrap().api_key, key("secret-key"));
    for url in ["https://other.example", "http://api.deepseek.com", "https://api.deepseek.com.example/v1"] {
        let access = config.draft(&at(url)).unwrap();
        assert_eq!((access.api_key, access.headers), (None, vec![]));
        assert!(config.draft(&ModelDraft { headers: Some(vec![header("X-Campus", None)]), ..at(url) }).is_err());
    }
    let error = config.save_model(ModelDraft { provider: Provider::Openrouter, ..edit("m") }).unwrap_err();
    assert!(error.message.contains("another server"), "{error}");
    config.save_model(at("https://other.example")).unwrap();
    assert_eq!(config.model(None).unwrap().api_key, None);
}

#[test]
fn the_first_model_is_the_default_until_another_is_chosen() {
    let home = Home::new();
    let config = home.open(&[]);
    for model in ["z", "a", "a"] {
        config.save_model(draft(model, None)).unwrap();
    }
    assert_eq!(config.model_name(None).unwrap(), "z");
    let choose = |name: &str| config.update(UpdateSettings { default_model: Some(name.into()), ..Default::default() });
    choose("a (2)").unwrap();
    assert_eq!((&*config.model_name(None).unwrap(), &*config.model(None).unwrap().model), ("a (2)", "a"));
    assert_eq!(choose("b").unwrap_err().kind, ErrorKind::NotFound);
    config.delete_model("a (2)").unwrap();
    assert_eq!(config.model_name(None).unwrap(), "a");
}

#[test]
fn bad_drafts_are_refused_and_change_nothing() {
    use ErrorKind::*;
    let (home, config) = with_secrets();
    let before = (home.text("config.toml"), home.text("keys.json"));
    let with = |headers| ModelDraft { headers: Some(headers), ..edit("m") };
    for (draft, kind) in [
        (draft(" ", Some("k")), Invalid),
        (draft("m", Some("hunter2\nmore")), Invalid),
        (draft("m", Some(&"k".repeat(20_000))), Limit),
        (edit("gone"), NotFound),
        (ModelDraft { provider: Provider::OpenaiCompatible, ..edit("m") }, Invalid),
        (ModelDraft { base_url: Some("https://me:hunter2@ai.example".into()), ..edit("m") }, Invalid),
        (with(vec![header("X-Key: hunter2", Some(""))]), Invalid),
        (with(vec![header("A", Some("1")), header("a", Some("2"))]), Invalid),
        (with(vec![header("A", Some("1")); 33]), Limit),
    ] {
        let error = config.save_model(draft).unwrap_err();
        assert!(error.kind == kind && !error.message.contains("hunter2"), "{error:?}");
    }
    assert_eq!((home.text("config.toml"), home.text("keys.json")), before);
}

#[test]
fn a_lost_key_is_reported_and_can_be_entered_again() {
    let home = Home::new();
    let config = home.open(&[]);
    config.save_model(draft("m", Some("old"))).unwrap();
    std::fs::write(home.path("keys.json"), "{\"id\": \"hunter2\"}").unwrap();
    let error = config.save_model(draft("n", Some("k"))).unwrap_err();
    assert!(error.message.contains("keys.json") && !error.message.contains("hunter2"), "{error}");
    std::fs::remove_file(home.path("keys.json")).unwrap();
    assert!(config.model(None).unwrap_err().message.contains("Enter it again"));
    config.save_model(ModelDraft { api_key: key("new"), ..edit("m") }).unwrap();
    assert_eq!(config.model(None).unwrap().api_key, key("new"));
}

#[test]
fn a_key_typed_into_the_file_works_and_is_moved_out() {
    let home = Home::new();
    home.write("[models.m]\nprovider = 'deepseek'\nmodel = 'm'\napi_key = 'typed'\n");
    let config = home.open(&[]);
    config.save_model(edit("m")).unwrap();
    assert!(config.model(None).unwrap().api_key == key("typed") && !home.text("config.toml").contains("typed"));
}
