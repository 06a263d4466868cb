//! The token budget, context lengths and the addresses of local servers.

use assay_protocol::params::{ModelDraft, UpdateSettings};

use crate::{Home, draft, edit};

#[test]
fn a_context_length_belongs_to_one_model_and_the_environment_wins() {
    let home = Home::new();
    let config = home.open(&[]);
    let other = config.model_choice("other");
    let length =
        |variables: &[(&str, &str)], chosen| home.open(variables).model(chosen).map(|model| model.context_length);
    config.save_model(ModelDraft { context_length: Some(32_768), ..draft("m", None) }).unwrap();
    config.save_model(edit("m")).unwrap();
    assert!(config.save_model(ModelDraft { context_length: Some(32), ..edit("m") }).is_err());
    assert_eq!(config.settings().models[0].context_length, Some(32_768));
    assert_eq!(length(&[], None).unwrap(), Some(32_768));
    assert_eq!(length(&[], Some(&other)).unwrap(), None);
    assert_eq!(length(&[("ASSAY_MODEL", "other")], None).unwrap(), None);
    for typed in ["8000", " 8,000", "8K"] {
        assert_eq!(length(&[("ASSAY_CONTEXT_LENGTH", typed)], Some("m")).unwrap(), Some(8000));
    }
    assert!(length(&[("ASSAY_CONTEXT_LENGTH", "long")], None).unwrap_err().message.contains("ASSAY_CONTEXT_LENGTH"));
    config.save_model(ModelDraft { context_length: Some(0), ..edit("m") }).unwrap();
    assert!(!home.text("config.toml").contains("context_length"));
}

#[test]
fn a_model_is_known_without_its_secrets() {
    let home = Home::new();
    home.open(&[]).save_model(draft("m", Some("key"))).unwrap();
    std::fs::remove_file(home.path("keys.json")).unwrap();
    assert!(home.open(&[]).model(None).is_err());
    let model = home.open(&[("ASSAY_API_KEY", "other")]).model_without_secrets(None).unwrap();
    assert_eq!((&*model.model, model.api_key), ("m", None));
}

#[test]
fn the_budget_is_saved_and_the_environment_wins() {
    let home = Home::new();
    let set = |tokens| home.open(&[]).update(UpdateSettings { token_budget: Some(tokens), ..Default::default() });
    assert_eq!(home.open(&[]).token_budget(), 2_000_000);
    set(0).unwrap();
    assert!(set(u64::MAX).is_err());
    assert_eq!(home.open(&[]).settings().token_budget, 0);
    assert_eq!(home.open(&[("ASSAY_TOKEN_BUDGET", "3M")]).token_budget(), 3_000_000);
    assert_eq!(home.open(&[("ASSAY_TOKEN_BUDGET", "-1")]).token_budget(), 0);
}

#[test]
fn local_servers_are_tidied_and_checked() {
    let home = Home::new();
    let config = home.open(&[]);
    let set = |typed: &[&str]| {
        let local_servers = Some(typed.iter().map(|address| (*address).to_owned()).collect());
        config.update(UpdateSettings { local_servers, ..Default::default() })
    };
    assert_eq!(config.local_servers().len(), 3);
    set(&[" gpu-box:8000 ", "", "gpu-box:8000"]).unwrap();
    assert!(set(&["ftp://gpu-box"]).is_err() && set(&["http://me:hunter2@gpu-box"]).is_err());
    assert_eq!(config.settings().local_servers, ["gpu-box:8000"]);
    set(&[]).unwrap();
    assert!(config.local_servers().is_empty());
}
