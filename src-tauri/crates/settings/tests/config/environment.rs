//! The `ASSAY_*` variables over what is saved.

use assay_protocol::Language;

use crate::*;

const WHOLE: [(&str, &str); 3] = [("ASSAY_PROVIDER", "DeepSeek"), ("ASSAY_MODEL", "m"), ("ASSAY_API_KEY", "from-env")];

#[test]
fn its_model_is_the_default_and_its_key_is_never_written() {
    let home = Home::new();
    let config = home.open(&WHOLE);
    assert_eq!(config.draft(&edit("m")).unwrap().api_key, key("from-env"));
    assert!(config.save_model(edit("m")).is_err() && config.delete_model("m").is_err());

    config.save_model(draft("m", Some("saved"))).unwrap();
    let settings = config.settings();
    let listed: Vec<_> = settings.models.iter().map(|model| (&*model.name, model.from_environment)).collect();
    assert_eq!(listed, [("m (environment)", true), ("m", false)]);
    assert_eq!(settings.default_model.unwrap(), "m (environment)");
    assert_eq!(config.model(None).unwrap().api_key, key("from-env"));
    assert_eq!(config.model(Some("m")).unwrap().api_key, key("saved"));

    home.open(&WHOLE[2..]).save_model(edit("m")).unwrap();
    assert!(!(home.text("config.toml") + &home.text("keys.json")).contains("from-env"));
}

#[test]
fn each_variable_wins_alone() {
    let home = Home::new();
    home.write("python = 'saved'");
    home.open(&[]).save_model(draft("m", Some("saved"))).unwrap();
    for (variable, provider, model, api_key) in [
        (("ASSAY_MODEL", "n"), Provider::Deepseek, "n", key("saved")),
        (("ASSAY_MODEL", " "), Provider::Deepseek, "m", key("saved")),
        (("ASSAY_API_KEY", "k"), Provider::Deepseek, "m", key("k")),
        (("ASSAY_BASE_URL", "https://other.example"), Provider::Deepseek, "m", None),
        (("ASSAY_PROVIDER", "ollama"), Provider::Ollama, "m", None),
    ] {
        let access = home.open(&[variable]).model(None).unwrap();
        assert_eq!((access.provider, &*access.model, access.api_key), (provider, model, api_key), "{variable:?}");
    }
    let config = home.open(&[("ASSAY_PYTHON", "mine")]);
    assert_eq!(config.interpreter(Language::Python).unwrap(), "mine");
    assert_eq!(config.settings().overrides, ["ASSAY_PYTHON", "ASSAY_KEYCHAIN"]);
}

#[test]
fn a_missing_or_unknown_provider_is_explained() {
    for provider in ["", "acme"] {
        let error = Home::new().open(&[("ASSAY_MODEL", "m"), ("ASSAY_PROVIDER", provider)]).model(None).unwrap_err();
        assert!(error.message.contains("ASSAY_PROVIDER") && error.message.contains("openai-compatible"), "{error}");
    }
}

#[test]
fn with_a_broken_file_it_works_but_takes_over_no_other_choice() {
    let home = Home::new();
    home.write("[oops");
    let config = home.open(&WHOLE);
    assert_eq!(config.model(None).unwrap().model, "m");
    assert!(config.model(Some("local")).unwrap_err().message.contains("config.toml"));
}
