"""What is kept of a ledger with damaged pages."""

import random
import shutil
import struct
from pathlib import Path

import pytest

from harness.client import ROOT, App, refused, stream, until
from harness.fakes import Model, assert_every_call_answered, call, fence
from harness.store import assert_sound, backups, first_backup, query

PAGE = 4096
LOG_HEADER, FRAME = 32, 24 + PAGE
INTERIOR_PAGES = (2, 5)
CELLS = 60
READS = ["list_cells", "list_notebook", "list_attempts", "list_exchanges", "list_messages", "list_artifacts"]


def work(session, model, label):
    for number in range(CELLS // 2):
        session.run(f"print('{label}', {number})  # {'padding ' * 20}")
    session.run(f"open('{label}.txt', 'w').write('{label}')\nprint('x' * 20_000)  # {'long ' * 2000}")
    model.says(call("list_dir", path="."), fence("print('asked')"), f"Answer {label}")
    session.ask(f"Question {label}")


@pytest.fixture(scope="module")
def template(tmp_path_factory):
    """A session with work from before its backup and after it, and a later session that is in no backup."""
    home, model = tmp_path_factory.mktemp("template"), Model()
    app = App(home, **model.environment())
    try:
        old = app.create()
        work(old, model, "old")
        app.quit()
        shutil.rmtree(home / "store/backups", ignore_errors=True)
        app = App(home, **model.environment())
        first_backup(home)
        work(app.open(old.id), model, "later")
        new = app.create()
        work(new, model, "new")
        app.quit()
    finally:
        app.discard()
        model.close()
    return home, old.id, new.id


@pytest.fixture
def database(template, home):
    shutil.copytree(template[0], home, dirs_exist_ok=True)
    return home / "store/assay.db"


def all_rows(database):
    tables = query(database, "SELECT name FROM sqlite_schema WHERE type = 'table' AND name NOT LIKE 'sqlite_%'")
    return {name: set(query(database, f"SELECT * FROM {name}")) for (name,) in tables}


def page_of(database, number):
    return database.read_bytes()[(number - 1) * PAGE : number * PAGE]


def root_of(database, name):
    return query(database, f"SELECT rootpage FROM sqlite_schema WHERE name = '{name}'")[0][0]


def last_child(database, number):
    page, start = page_of(database, number), 100 if number == 1 else 0
    assert page[start] in INTERIOR_PAGES
    return struct.unpack_from(">I", page, start + 8)[0]


def overwrite(path, at, data):
    with path.open("r+b") as file:
        file.seek(at)
        file.write(data)


def ruin(database, number, data=bytes(PAGE)):
    """The marker is what a query leaves when it meets the damage."""
    overwrite(database, (number - 1) * PAGE, data)
    database.with_name("assay.db.suspect").touch()


def repaired(launch, home):
    """Starts the app, reads every session, and returns whether it says that something was lost."""
    app = launch()
    has_lost = app.call("store_status")["set_aside"] is not None
    for one in app.every("list_sessions"):
        for method in READS:
            app.every(method, session_id=one["session_id"])
    app.quit()
    assert_sound(home)
    return has_lost


PAGES_WITHOUT_ROWS = {
    "the header": lambda database: 1,
    "an index": lambda database: root_of(database, "cells_of_session"),
    "a unique index": lambda database: root_of(database, "sqlite_autoindex_sessions_1"),
    "an interior page": lambda database: root_of(database, "cells"),
}


@pytest.mark.parametrize("filler", [bytes(PAGE), random.Random(1).randbytes(PAGE)], ids=["zeros", "noise"])
@pytest.mark.parametrize("page", PAGES_WITHOUT_ROWS)
def test_a_page_without_rows_costs_nothing_and_asks_nothing(launch, home, database, page, filler):
    before = all_rows(database)
    ruin(database, PAGES_WITHOUT_ROWS[page](database), filler)
    damaged = database.read_bytes()
    assert not repaired(launch, home)
    assert all_rows(database) == before
    assert [path.read_bytes() for path in home.glob("store/damaged/*/assay.db")] == [damaged]


def test_a_page_of_the_schema_costs_no_row(launch, home, database):
    before = all_rows(database)
    ruin(database, last_child(database, 1))
    repaired(launch, home)
    assert all_rows(database) == before


def test_rows_are_read_from_a_page_whose_start_is_damaged(launch, home, database):
    before = all_rows(database)
    ruin(database, root_of(database, "sessions"), b"\xa5" * 512)
    assert not repaired(launch, home)
    assert all_rows(database) == before


def test_a_page_of_cells_costs_only_its_own_and_leaves_their_places(launch, home, template, database):
    before = all_rows(database)
    number = last_child(database, root_of(database, "cells"))
    (on_page,) = struct.unpack_from(">H", page_of(database, number), 3)
    ruin(database, number)
    assert repaired(launch, home)
    after = all_rows(database)
    assert len(before["cells"] - after["cells"]) == on_page and len(after["cells"]) == len(before["cells"])
    assert after | {"cells": None} == before | {"cells": None}
    assert "was lost" in launch().open(template[2]).every("list_notebook")[-1]["cell"]["code"]


@pytest.mark.parametrize("table", ["sessions", "projects", "agents", "turns", "tool_calls", "generations", "versions"])
def test_a_lost_parent_costs_no_cell_or_message(launch, model, home, template, database, table):
    before = all_rows(database)
    root = root_of(database, table)
    ruin(database, last_child(database, root) if page_of(database, root)[0] in INTERIOR_PAGES else root)
    assert repaired(launch, home)
    after = all_rows(database)
    assert (after["cells"], after["messages"]) == (before["cells"], before["messages"])
    assert len(after[table]) == len(before[table])
    app = launch()
    app.call("restore_backup")
    model.says("Going on.")
    session = app.open(template[2])
    assert session.ask("Go on")["answer"] == "Going on." and session.prints("print(1)") == "1"
    assert_every_call_answered(model.requests[-1])
    assert app.call("get_session", session_id=template[1])["name"] == "Check"


@pytest.mark.parametrize("filler", [b"\xa5", b"\0"], ids=["not text", "zeros"])
def test_damage_inside_a_value_is_noticed_and_repaired(launch, home, template, database, filler):
    overwrite(database, database.read_bytes().rindex(b'{"wall_ms"'), filler * 10)
    app = launch()
    with refused("unavailable", "damaged.*start again"):
        for session_id in template[1:]:
            app.open(session_id).every("list_cells")
    app.quit()
    assert repaired(launch, home)


def test_a_lost_project_that_is_in_no_backup_comes_back_private(launch, home, database):
    shutil.rmtree(home / "store/backups")
    ruin(database, root_of(database, "projects"))
    assert [(one["project_id"], one["private"]) for one in launch().every("list_projects")] == [("default", True)]


def test_the_order_of_a_notebook_is_rebuilt_from_its_indexes(launch, home, database):
    before = all_rows(database)
    ruin(database, last_child(database, root_of(database, "entries")))
    repaired(launch, home)
    assert all_rows(database) == before


def test_a_ledger_cut_short_keeps_what_its_backup_had(launch, home, template, database):
    in_backup = all_rows(backups(home)[0])["cells"]
    database.write_bytes(database.read_bytes()[: database.stat().st_size * 2 // 3])
    assert repaired(launch, home)
    assert in_backup < all_rows(database)["cells"]


@pytest.mark.parametrize("place", ["header", "first frame", "middle"])
def test_damage_in_the_log_does_not_cost_the_commits_after_it(launch, home, place):
    session = launch().create()
    session.app.quit()
    session = launch().open(session.id)
    for number in range(20):
        session.call("insert_cell", code=str(number))
    session.app.discard()
    log = home / "store/assay.db-wal"
    frames = (log.stat().st_size - LOG_HEADER) // FRAME
    offset, size = {"header": (16, 4), "first frame": (0, PAGE), "middle": (LOG_HEADER + frames // 2 * FRAME, PAGE)}[
        place
    ]
    overwrite(log, offset, b"\xa5" * size)
    codes = [cell["code"] for cell in launch().open(session.id).every("list_cells")]
    assert codes == [str(number) for number in range(20)]


def test_a_repair_that_was_cut_off_is_finished(launch, home, database):
    before = all_rows(database)
    ruin(database, 1)
    repaired(launch, home)
    (folder,) = home.glob("store/damaged/*")
    for left in home.glob("store/assay.db[.-]*"):
        left.unlink()
    database.rename(database.with_name("assay.db.salvaged"))
    folder.rename(folder.with_name("moving"))
    assert not repaired(launch, home) and all_rows(database) == before


def test_a_deleted_session_leaves_the_backups_and_is_not_restored(launch, home, template, database):
    app = launch()
    app.open(template[1]).call("delete_session")
    app.quit()
    app = launch()
    until(lambda: not list(home.glob("store/deleted/*")), "the backups to be purged")
    assert backups(home) and not any(b"Question old" in path.read_bytes() for path in backups(home))
    assert stream(app.open(template[2]).every("list_cells")[0]) == "new 0\n"
    app.quit()
    database.write_bytes(b"")
    app = launch()
    assert Path(app.call("store_status")["set_aside"]).is_dir()
    app.call("restore_backup")
    assert template[1] not in [one["session_id"] for one in app.every("list_sessions")]


def test_a_damaged_store_of_an_earlier_format_is_repaired_and_upgraded(launch, home):
    shutil.unpack_archive(ROOT / "tests/fixtures/format-7/data.zip", home)
    database = home / "store/assay.db"
    cells = query(database, "SELECT id, code, outputs FROM cells")
    overwrite(database, (root_of(database, "cells_of_session") - 1) * PAGE, bytes(PAGE))
    assert not repaired(launch, home)
    assert cells and query(database, "SELECT id, code, outputs FROM cells") == cells
    assert query(database, "PRAGMA user_version") > [(7,)]
