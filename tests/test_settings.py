"""Settings, saved models and their secrets."""

import sys
from pathlib import Path

import pytest

from harness.client import Refused, refused
from harness.fakes import api_error

KEY, TOKEN = "sk-saved-91b7e2c4a6d8", "campus-token-3e5f7a"


@pytest.fixture
def draft(model):
    return {"provider": "openai-compatible", "base_url": f"{model.url}/v1", "model": "scripted"}


def test_a_saved_model_works_after_a_restart_and_its_secrets_are_in_one_private_file(launch, model, draft, home):
    app = launch(connected=False)
    settings = app.call("save_model", **draft, api_key=KEY, headers=[{"name": "X-Campus", "value": TOKEN}])
    (saved,) = settings["models"]
    assert (settings["default_model"], saved["has_key"], saved["headers"]) == (saved["name"], True, ["X-Campus"])
    assert KEY not in str(settings) and TOKEN not in str(settings)
    app.call("save_model", **draft | {"model": "next-model"}, name=saved["name"])
    app.discard()

    app = launch(connected=False)
    model.says("Hello.")
    assert app.create().ask("Hello")["status"] == "completed"
    assert model.requests[0]["model"] == "next-model"
    assert (model.headers[0]["authorization"], model.headers[0]["x-campus"]) == (f"Bearer {KEY}", TOKEN)

    def holding(secret):
        return [path for path in home.rglob("*") if path.is_file() and secret.encode() in path.read_bytes()]

    private = Path(settings["key_storage"]["path"])
    assert holding(KEY) == holding(TOKEN) == [private]
    assert sys.platform == "win32" or private.stat().st_mode & 0o077 == 0
    after = app.call("delete_model", name=app.call("get_settings")["default_model"])
    assert (after["models"], after["default_model"]) == ([], None)
    assert holding(KEY) == holding(TOKEN) == []


def test_a_connection_is_tested_without_saving_it(launch, model, draft):
    app = launch(connected=False)
    model.says("OK")
    assert app.call("test_model", **draft)["takes_tools"] is True
    model.says(lambda request: api_error(400, "scripted does not support tools") if request.get("tools") else "OK")
    assert app.call("test_model", **draft)["takes_tools"] is False
    assert sorted(app.call("offered_models", **draft | {"model": ""})["models"]) == ["next-model", "scripted"]
    model.says(api_error(401, "Authentication Fails"))
    with pytest.raises(Refused, match=r"(?i)key"):
        app.call("test_model", **draft, api_key=KEY)
    assert app.call("get_settings")["models"] == []


@pytest.mark.parametrize(
    "change, named",
    [
        ({"provider": "acme"}, "acme"),
        ({"model": " "}, "model"),
        ({"base_url": None}, "URL"),
        ({"base_url": "ftp://127.0.0.1/v1"}, "URL|http"),
        ({"headers": [{"name": "Two words", "value": "x"}]}, "header"),
        ({"headers": [{"name": "X-Campus", "value": "a\r\nX-Other: b"}]}, "header"),
    ],
    ids=["provider", "no-model", "no-url", "scheme", "header-name", "header-value"],
)
def test_a_bad_model_is_refused_and_not_saved(launch, draft, change, named):
    app = launch(connected=False)
    with refused("invalid", named):
        app.call("save_model", **draft | change)
    assert app.call("get_settings")["models"] == []


def test_the_environment_wins_over_what_is_saved(launch, model, draft):
    launch(connected=False).call("save_model", **draft | {"model": "next-model"})
    app = launch()
    assert "ASSAY_MODEL" in app.call("get_settings")["overrides"]
    model.says("Hello.")
    app.create().ask("Hello")
    assert model.requests[0]["model"] == "scripted"


def test_two_apps_keep_each_others_changes(launch, draft):
    first, second = launch(connected=False), launch(connected=False)
    assert second.call("get_settings")["theme"] == "system"
    first.call("update_settings", theme="dark")
    second.call("save_model", **draft)
    settings = launch(connected=False).call("get_settings")
    assert (settings["theme"], len(settings["models"])) == ("dark", 1)


def test_a_broken_config_is_reported_and_never_saved_over(launch, home):
    (home / "config.toml").write_text('theme = "dark\n')
    app = launch()
    assert "config.toml" in app.call("get_settings")["problem"]
    with pytest.raises(Refused, match=r"config\.toml"):
        app.call("update_settings", theme="light")
    assert (home / "config.toml").read_text() == 'theme = "dark\n'
    assert app.create().prints("print(1)") == "1"


def test_a_local_server_is_found_and_its_model_saved_with_a_context_length(launch, model):
    app = launch(connected=False)
    app.call("update_settings", local_servers=[model.url], token_budget=5000)
    (server,) = app.call("find_local_models")["servers"]
    assert (server["base_url"], server["models"]) == (f"{model.url}/v1", ["next-model", "scripted"])
    app.call(
        "save_model", provider=server["provider"], base_url=server["base_url"], model="scripted", context_length=8192
    )
    settings = launch(connected=False).call("get_settings")
    assert (settings["token_budget"], settings["models"][0]["context_length"]) == (5000, 8192)


@pytest.mark.parametrize("by_hand", [False, True])
def test_a_session_whose_model_is_removed_sends_nothing_until_it_picks_another(launch, model, draft, home, by_hand):
    app = launch(connected=False)
    app.call("save_model", **draft)
    before = (home / "config.toml").read_text()
    app.call("save_model", **draft | {"model": "local"})
    session = app.create()
    session.call("set_model", model="local")
    if by_hand:
        (home / "config.toml").write_text(before)
    else:
        app.call("delete_model", name="local")
    model.says("Hello.")
    assert "Pick a model" in session.ask("Go on")["error"] and model.requests == []
    assert session.call("set_model", model="other-id")["model"] == "other-id"
    assert session.ask("Go on")["status"] == "completed" and model.requests[0]["model"] == "other-id"
