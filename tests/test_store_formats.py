"""Every format that `fixtures/freeze_format.py` has frozen still opens, and an upgrade is backed up first."""

import base64
import hashlib
import json
import shutil
import sqlite3
import subprocess
from contextlib import closing

import pytest

from harness.client import BINARY, PATIENCE_S, ROOT, app_environment, stream
from harness.fakes import assert_every_call_answered
from harness.store import assert_sound, backups, query

MIGRATIONS = ROOT / "src-tauri/crates/store/migrations"
RELEASED = sorted((ROOT / "tests/fixtures").glob("format-*"))
each_format = pytest.mark.parametrize("released", RELEASED, ids=lambda folder: folder.name)


def assert_whole(session, model):
    assert session.call("get_session")["name"] == "Masses 质量"
    (exchange,) = session.every("list_exchanges")
    turn, calls = exchange["turn"], [one for message in exchange["messages"] for one in message["tool_calls"]]
    assert [(claim["text"], claim["traced"]) for claim in turn["claims"]] == [("4.25", True)]
    assert (len(calls), calls[0]["arguments"]) == (2, {"path": "masses.csv"})
    assert [one["source"]["title"] for one in turn["citations"]] == ["On masses"]
    assert [one["title"] for one in session.every("list_sources")] == ["On masses"]
    analysis, figure, long, notes, _ = [entry["cell"] for entry in session.every("list_notebook")]
    assert (stream(analysis), stream(long), notes["code"]) == ("total 4.25\n", "long " * 5000 + "\n", "# Notes")
    assert base64.b64decode(figure["outputs"][0]["data"]["image/png"]).startswith(b"\x89PNG")
    assert [(job["state"], job["returned"]) for job in session.every("list_jobs")] == [("completed", ["lines.txt"])]
    made = {one["path"]: one for one in session.every("list_artifacts")}
    assert (made["total.txt"]["inputs"], made["total.txt"]["cell_id"]) == (["masses.csv"], analysis["cell_id"])
    assert session.call("read_text", path="masses.csv", version=1)["text"] == "mass\n1.5\n"
    assert (session.workspace / "lines.txt").read_text().strip() == "3"
    assert [hit["kind"] for hit in session.app.every("list_hits", query="质量")] == ["name"]
    model.says("Still here.")
    assert session.ask("And now?")["answer"] == "Still here." and "What is the total mass?" in model.heard()
    assert_every_call_answered(model.requests[-1])


@each_format
def test_a_released_data_folder_opens_whole_in_another_place(released, launch, home, model):
    shutil.unpack_archive(released / "data.zip", home)
    app = launch()
    (record,) = app.every("list_sessions")
    session = app.open(record["session_id"])
    assert session.workspace.is_relative_to(home) and session.state() == "asleep"
    assert_whole(session, model)
    assert "Report masses in µg." in model.heard() and "Plate 7 was contaminated." in model.heard()
    assert app.call("get_settings")["token_budget"] == 123_456
    assert [one["name"] for one in app.every("list_computes")] == ["here"]
    assert session.prints("print(masses)") == "[1.5, 2.75]"
    assert_sound(home)


@each_format
def test_a_released_package_opens_whole(released, app, model):
    assert_whole(app.open(app.call("import_session", path=str(released / "session.assay"))["session_id"]), model)


def test_released_migrations_never_change():
    present = {path.name: hashlib.sha256(path.read_bytes()).hexdigest() for path in MIGRATIONS.glob("*.sql")}
    assert RELEASED
    for released in RELEASED:
        frozen = json.loads((released / "migrations.json").read_text())
        assert {name: present.get(name) for name in frozen} == frozen, "a new format needs a new migration"


def test_no_upgrade_happens_without_a_backup(launch, home):
    database = home / "store/assay.db"
    database.parent.mkdir()
    with closing(sqlite3.connect(database)) as first:
        first.executescript(
            (MIGRATIONS / "001_ledger.sql").read_text()
            + "INSERT INTO projects (id, created_at) VALUES ('old', 1); PRAGMA user_version = 1;"
        )
    before = database.read_bytes()
    (home / "store/backups").write_text("in the way")
    tried = subprocess.run([BINARY, "serve"], input=b"", env=app_environment(home), timeout=PATIENCE_S)
    assert tried.returncode == 1 and database.read_bytes() == before
    (home / "store/backups").unlink()
    assert "old" in [one["project_id"] for one in launch().every("list_projects")]
    (backup,) = backups(home)
    assert (query(backup, "PRAGMA user_version"), query(backup, "SELECT id FROM projects")) == ([(1,)], [("old",)])
    assert query(database, "PRAGMA user_version") == [(len(list(MIGRATIONS.glob("*.sql"))),)]
