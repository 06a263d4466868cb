"""Backups, a damaged store, and a store from a newer version."""

import shutil
import sqlite3
import subprocess
from contextlib import closing
from pathlib import Path

import pytest

from harness.client import BINARY, PATIENCE_S, App, app_environment, refused, until
from harness.fakes import assert_every_call_answered, call
from harness.store import assert_sound, backups, contents, first_backup, query

LONG = "print('x' * 20_000)"


def assay(home, *arguments):
    env = app_environment(home)
    return subprocess.run([BINARY, *arguments], input="", env=env, capture_output=True, text=True, timeout=PATIENCE_S)


def overwrite(path, at, data):
    with path.open("r+b") as file:
        file.seek(at)
        file.write(data)


def ruin_table(database, table):
    ((page, size),) = query(
        database, f"SELECT rootpage, page_size FROM sqlite_schema, pragma_page_size WHERE name = '{table}'"
    )
    overwrite(database, (page - 1) * size, b"\xa5" * size)


@pytest.fixture(scope="module")
def template(tmp_path_factory):
    """A data folder with one session that is in its backup, and a later one that is not."""
    home = tmp_path_factory.mktemp("template")
    app = App(home)
    try:
        session = app.create()
        session.run(f"kept = 42\nopen('result.txt', 'w').write('first')\n{LONG}")
        session.call("sleep_kernel")
        app.call("add_grant", kind="network", target="example.org")
        app.quit()
        shutil.rmtree(home / "store/backups", ignore_errors=True)
        app = App(home)
        first_backup(home)
        later = app.create()
        later.put({"later.csv": "a\n1\n"})
        app.quit()
    finally:
        app.discard()
    return home, session.id, later.id


@pytest.fixture
def ids(template, home):
    shutil.copytree(template[0], home, dirs_exist_ok=True)
    return template[1:]


@pytest.fixture
def database(ids, home):
    return home / "store/assay.db"


DAMAGE = {
    "garbage header": lambda path: overwrite(path, 0, b"\xa5" * 100),
    "garbage for a format": lambda path: overwrite(path, 24, b"\xa5" * 76),
    "no format": lambda path: overwrite(path, 24, bytes(76)),
    "garbage schema": lambda path: overwrite(path, 100, b"\xa5" * 3000),
    "garbage": lambda path: path.write_bytes(b"garbage" * 10_000),
    "one byte": lambda path: path.write_bytes(b"S"),
    "empty": lambda path: path.write_bytes(b""),
}


@pytest.mark.parametrize("damage", ["garbage header", "garbage for a format", "no format", "garbage schema"])
def test_a_damaged_header_costs_no_session(launch, database, ids, damage):
    DAMAGE[damage](database)
    app = launch()
    assert [(one["session_id"], one["name"]) for one in app.every("list_sessions")] == [(it, "Check") for it in ids]


@pytest.mark.parametrize("damage", ["garbage", "one byte", "empty"])
def test_an_unreadable_store_is_set_aside_with_its_log(launch, database, ids, damage):
    DAMAGE[damage](database)
    database.with_name("assay.db-wal").write_bytes(b"log")
    before = database.read_bytes()
    app = launch()
    status = app.call("store_status")
    aside = contents(Path(status["set_aside"]))
    assert (aside["assay.db"], aside["assay.db-wal"]) == (before, b"log")
    assert status["backup_made_at"] and app.every("list_sessions") == []
    assert app.call("restore_backup")["set_aside"] is None
    assert [one["session_id"] for one in app.every("list_sessions")] == list(ids)
    assert [event["session_id"] for event in app.events if event["type"] == "session_changed"] == list(ids)


def test_a_store_set_aside_counts_as_disk_in_use(launch, database, ids):
    database.write_bytes(b"x" * 5_000_000)
    assert launch().call("get_disk_use")["ledger"] > 5_000_000


def test_a_restore_keeps_the_work_done_since(launch, model, home, database, ids):
    DAMAGE["empty"](database)
    since = launch().create()
    model.says(call("list_dir", path="."), "Done.")
    since.ask("Asked since")
    since.run(f"other = 1\n{LONG}")
    since.call("sleep_kernel")
    doomed = since.app.create()
    doomed.run("open('result.txt', 'w').write('first')")
    doomed.call("delete_session")  # Its blob is one that the backup needs.
    since.app.call("prune")
    since.app.quit()

    app = launch()
    folder = Path(app.call("store_status")["set_aside"])
    app.call("restore_backup")
    listed = app.every("list_sessions")
    assert [one["session_id"] for one in listed] == [ids[0], since.id, ids[1]]
    assert listed[2]["project_id"] == "recovered" and (app.open(ids[1]).workspace / "later.csv").exists()
    old = app.open(ids[0])
    assert "x" * 20_000 in str(old.every("list_cells")[0]["outputs"])
    assert old.prints("print(kept)\nopen('result.txt', 'w').close()") == "42"
    old.call("restore_artifact", path="result.txt", version=1)
    assert (old.workspace / "result.txt").read_text() == "first"
    assert app.open(since.id).ask("And now")["status"] == "completed" and "Asked since" in model.heard()
    assert_every_call_answered(model.requests[-1])
    assert app.every("list_grants") == [] and app.every("list_hits", query="kept = 42")
    assert (folder / "assay.db").exists() and query(backups(home)[-1], "SELECT count(*) FROM sessions") == [(3,)]
    with refused("invalid", "no damaged store"):
        app.call("restore_backup")
    assert_sound(home)


def test_damage_found_later_waits_until_nobody_has_the_store_open(launch, database, ids):
    ruin_table(database, "cells")
    first = launch()
    with refused("unavailable", "damaged.*start again"):
        first.open(ids[0]).every("list_cells")
    second = launch()
    assert second.call("store_status")["set_aside"] is None
    first.quit()
    second.quit()
    assert launch().call("store_status")["set_aside"]


def test_a_store_in_use_is_not_moved_from_under_its_user(launch, home, database):
    app = launch()
    app.every("list_sessions")
    DAMAGE["garbage header"](database)
    other = assay(home, "serve")
    assert other.returncode == 1 and "Quit every Assay program" in other.stderr
    assert not (home / "store/damaged").exists()


@pytest.mark.parametrize("damage", ["empty", "garbage header"])
def test_what_only_the_log_holds_is_kept(launch, home, damage):
    session = launch().create()
    session.call("insert_cell", code="only in the log")
    session.app.discard()
    shutil.rmtree(home / "store/backups", ignore_errors=True)
    DAMAGE[damage](home / "store/assay.db")
    assert [cell["code"] for cell in launch().open(session.id).every("list_cells")] == ["only in the log"]


def test_a_restore_does_not_open_up_a_project_that_was_made_private(launch, home, database, ids):
    app = launch()
    app.call("save_project", project_id="default", private=True)
    until(lambda: len(backups(home)) == 2, "a backup out of turn")
    app.discard()
    database.with_name("assay.db-wal").unlink()
    DAMAGE["empty"](database)
    # One that this release could not restore is passed over.
    query(shutil.copy(backups(home)[0], home / "store/backups/9999999999999-daily.db"), "PRAGMA user_version = 999")
    app = launch()
    app.call("restore_backup")
    assert [(one["project_id"], one["private"]) for one in app.every("list_projects")] == [("default", True)]


def test_after_a_quit_the_ledger_is_whole_without_its_log(launch, home, tmp_path):
    launch().every("list_sessions")  # So that SQLite does not see to it as the last connection closes.
    session = launch().create()
    session.app.quit()
    assert query(shutil.copy(home / "store/assay.db", tmp_path), "SELECT id FROM sessions") == [(session.id,)]


def test_the_command_line_tells_of_damage_and_offers_the_choice(launch, home, database, ids):
    DAMAGE["garbage"](database)
    assert "assay doctor --restore-backup" in assay(home, "run", "Hello").stderr
    assert assay(home, "doctor", "--restore-backup").returncode == 0
    assert assay(home, "serve").stderr == ""
    assert len(launch().open(ids[0]).every("list_cells")) == 1


def test_a_damaged_backup_is_not_offered_and_the_files_are_still_recovered(launch, home, database, ids):
    ruin_table(backups(home)[0], "cells")
    database.unlink()
    assert "There is no backup" in assay(home, "serve").stderr
    assert "no sound backup" in assay(home, "doctor", "--restore-backup").stderr
    assert assay(home, "doctor", "--decline-backup").returncode == 0
    assert [one["name"] for one in launch().every("list_sessions")] == ["result.txt", "later.csv"]


def test_a_few_daily_backups_are_kept_and_a_damaged_store_replaces_none(launch, home, database):
    (made,) = backups(home)
    old = [shutil.copy(made, made.with_name(f"100{day}-daily.db")) for day in range(3)]
    made.unlink()
    sound = database.read_bytes()
    ruin_table(database, "cells")
    app = launch()
    until(database.with_name("assay.db.suspect").exists, "the damage to be noticed")
    app.quit()
    assert backups(home) == old
    database.write_bytes(sound)
    launch()
    until(lambda: old[0] not in backups(home), "the oldest backup to go")
    assert backups(home)[:2] == old[1:] and query(backups(home)[2], "SELECT count(*) FROM sessions") == [(2,)]


def test_a_store_that_is_busy_or_unreadable_is_not_damaged(launch, home, database):
    with closing(sqlite3.connect(database, isolation_level=None)) as other:
        other.execute("BEGIN IMMEDIATE")
        app = launch()
        assert app.call("store_status")["set_aside"] is None
    app.quit()
    database.rename(database.with_name("elsewhere"))
    database.mkdir()
    assert assay(home, "serve").returncode == 1 and not (home / "store/damaged").exists()


@pytest.mark.parametrize("where", ["file", "log"])
def test_a_newer_store_is_refused_and_untouched(home, database, tmp_path, where):
    with closing(sqlite3.connect(database)) as newer:
        newer.execute("PRAGMA user_version = 999")
        if where == "log":  # As a newer Assay leaves it when it is killed.
            home = shutil.copytree(home, tmp_path / "killed", ignore=shutil.ignore_patterns("*-shm"))
    before = contents(home / "store")
    refusal = assay(home, "serve")
    assert refusal.returncode == 1 and "Update Assay" in refusal.stderr
    after = contents(home / "store")
    if where == "log":
        del after["assay.db-shm"]  # SQLite's index of the log, without which it cannot read the format.
    assert after == before
