"""The support bundle holds no keys, data or paths."""

import json
import platform
import subprocess

from harness.client import BINARY, PATIENCE_S, app_environment
from harness.fakes import api_error
from harness.store import query

PLANTED_LOG = """\
2030-01-01T00:00:00.0Z  WARN assay_history::x: could not copy a file error=/home/planted kind=planted (os error 28)
2030-01-01T00:00:01.0Z ERROR assay_session::logs: panicked panic=at byte 3 of `planted
planted on a second line`
2030-01-01T00:00:02.0Z  WARN assay_settings::file: Could not read planted
2030-01-01T00:00:03.0Z  WARN some_library: header planted
2030-01-01T00:00:04.0Z DEBUG assay_kernel: planted
"""


def test_a_bundle_holds_nothing_that_was_planted(launch, model, home, tmp_path):
    def bundle(name):
        env = app_environment(home, **model.environment() | {"ASSAY_API_KEY": "planted-in-environment"})
        command = [BINARY, "doctor", "--bundle", tmp_path / name]
        subprocess.run(command, env=env, capture_output=True, timeout=PATIENCE_S)
        text = (tmp_path / name).read_text("utf-8")
        assert [word for word in ("planted", "/", "\\\\", model.url[7:]) if word in text.lower()] == []
        return json.loads(text)

    app = launch(ASSAY_LOG="debug")
    saved = {"provider": "openai-compatible", "model": "planted", "api_key": "planted-key"}
    app.call("save_model", **saved, base_url=f"{model.url}/planted")
    session = app.create()
    session.call("rename_session", name="planted")
    session.put({"planted.csv": "planted\n"})
    model.says(api_error(400, "planted by the provider"))
    session.ask("planted question")
    app.quit()
    (home / "logs/assay.2030-01-01.log").write_text(PLANTED_LOG)

    made = bundle("first.json")
    findings = {one["subject"]: one for one in made["findings"]}
    assert platform.python_version() in findings["Python"]["is"] and findings["Model"]["verdict"] == "Broken"
    assert ("openai-compatible", True) in [(one["provider"], one["has_key"]) for one in made["settings"]["models"]]
    assert any(line.endswith("could not copy a file (os error 28)") for line in made["log"])
    assert any(line.endswith("turn ended status=Failed") for line in made["log"])

    query(home / "store/assay.db", "PRAGMA user_version = 999")
    assert bundle("first.json") == made, "a file that is there is not written over"
    unopened = bundle("second.json")
    assert unopened["opened"] is False and unopened["log"]
