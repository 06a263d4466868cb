"""Undo of work that outlasts a cell: open files, memory maps, background work and crashes."""

import os
import sqlite3
from contextlib import closing

import pytest

from harness.client import until
from harness.fakes import fence
from harness.undoing import SETTINGS, WAIT, files, linux, turn, turn_around, undo


@pytest.fixture(params=SETTINGS)
def anywhere(request, launch):
    return launch(**SETTINGS[request.param]).create()


def test_a_write_through_a_map_goes_and_the_user_s_earlier_one_stays(anywhere, model):
    anywhere.prints("import numpy as np; np.save('a.npy', np.ones(9)); mapped = np.load('a.npy', mmap_mode='r+')")
    # Only the first write to a page changes the file's time.
    anywhere.prints("mapped[0] = 2")
    anywhere.prints("mapped[0] = 3")
    turn(anywhere, model, "mapped[:] = 0")
    undo(anywhere)
    assert anywhere.prints("print(np.load('a.npy').sum())") == "11.0"
    anywhere.call("redo_turn")
    assert anywhere.prints("print(np.load('a.npy').sum())") == "0.0"


@pytest.mark.parametrize(
    "language, mine, theirs",
    [
        ("python", "log = open('log', 'w'); log.write('mine')", "log.write('theirs')"),
        ("python", "log = open('log', 'w'); log.write('mine')", "log.write('theirs'); log.close()"),
        ("r", "log <- file('log', 'w'); cat('mine', file = log)", "cat('theirs', file = log)"),
    ],
)
def test_an_open_file_keeps_what_was_written_before_the_turn(anywhere, model, language, mine, theirs):
    anywhere.prints(mine, language)
    turn(anywhere, model, theirs, language)
    undo(anywhere)
    assert files(anywhere) == {"log": "mine"}


def test_what_the_user_wrote_to_an_open_file_since_the_turn_stays(session, model):
    turn(session, model, "log = open('log', 'w'); log.write('theirs ')")
    session.prints("log.write('mine')")
    assert "Changed since, so left alone: log." in undo(session)["notes"]
    assert files(session) == {"log": "theirs mine"}


@pytest.mark.parametrize("journal", ["delete", "wal"])
@pytest.mark.parametrize("sleeps", [False, True])
def test_an_open_database_goes_back_whole(session, model, journal, sleeps):
    def rows():
        with closing(sqlite3.connect(session.workspace / "lab.db")) as db:
            return [row for (row,) in db.execute("SELECT * FROM t")]

    session.prints(
        f"import sqlite3; db = sqlite3.connect('lab.db'); db.execute('PRAGMA journal_mode = {journal}')\n"
        "db.executescript('CREATE TABLE t (x); INSERT INTO t VALUES (1)')"
    )
    turn(session, model, "db.executescript('DELETE FROM t; INSERT INTO t VALUES (2)')")
    session.prints("db.execute('SELECT * FROM t').fetchall()")
    if sleeps:
        session.call("sleep_kernel")
    assert not [note for note in undo(session)["notes"] if "lab.db" in note]
    assert rows() == [1]


def test_a_kernel_that_undo_leaves_running_keeps_its_open_files(session, model):
    session.prints("import numpy as np; np.save('a.npy', np.ones(9)); mapped = np.load('a.npy', mmap_mode='r+')")
    session.prints("log = open('log', 'w')")
    turn(
        session, model, "cat('x', file = 'log'); f <- file('a.npy', 'r+b'); seek(f, 128, rw = 'w'); writeBin(0, f)", "r"
    )
    assert "Open in a kernel" in undo(session)["notes"][0]
    session.prints("mapped[1] = 2; log.write('mine'); log.close()")
    assert session.prints("print(mapped.sum(), np.load('a.npy').sum(), open('log').read())") == "10.0 10.0 mine"


OPEN_FORMATS = {
    "hdf5": ("h5py.File('a', 'w')", "f['{0}'] = [1]", "list(h5py.File('a'))"),
    "hdf5-latest": ("h5py.File('a', 'w', libver='latest')", "f['{0}'] = [1]", "list(h5py.File('a'))"),
    "gzip": ("gzip.open('a', 'wt')", "f.write('{0} ')", "gzip.open('a', 'rt').read().split()"),
    "zip": ("zipfile.ZipFile('a', 'w')", "f.writestr('{0}', '1')", "zipfile.ZipFile('a').namelist()"),
}


@pytest.mark.parametrize("kind", OPEN_FORMATS)
@pytest.mark.parametrize("setting", ["default", "scan"])
def test_an_open_file_goes_back_readable(launch, model, setting, kind):
    session = launch(**SETTINGS[setting]).create()
    opening, writing, reading = OPEN_FORMATS[kind]
    session.prints(f"import gzip, h5py, zipfile; f = {opening}; {writing.format('mine')}")
    turn(session, model, f"{writing.format('theirs')}; f.close()")
    assert session.prints(f"print({reading})") == "['mine', 'theirs']"
    assert any("Still open when the turn began" in note for note in undo(session)["notes"])
    assert session.prints(f"print({reading})") == "['mine']"


@pytest.mark.parametrize("setting", SETTINGS)
@pytest.mark.parametrize(
    "language, code",
    [
        ("python", "import os; open('raw.csv', 'w').write('oops'); open('new', 'w').close(); os.remove('gone')"),
        ("r", "cat('oops', file = 'raw.csv'); file.create('new'); file.remove('gone')"),
    ],
    ids=["python", "r"],
)
def test_a_turn_that_a_crash_cut_short_goes_back(launch, model, setting, language, code):
    session = launch(**SETTINGS[setting]).create()
    before = {"raw.csv": "raw", "gone": "g", "paper.tex": "draft"}
    session.put(before)
    model.says(fence(f"{code}\n{WAIT[language]}", language))
    session.send("run_message", text="Go on")
    session.printed_live("waiting")
    session.app.discard()
    session.put({"paper.tex": "mine"})
    session = launch(**SETTINGS[setting]).open(session.id)
    undo(session)
    assert files(session) == before | {"paper.tex": "mine"}


def test_a_repair_after_a_crash_stays(launch, model):
    session = launch().create()
    session.put({"raw.csv": "raw"})
    model.says(fence(f"open('raw.csv', 'w').write('oops')\n{WAIT['python']}"))
    session.send("run_message", text="Go on")
    session.printed_live("waiting")
    session.app.discard()
    session.put({"raw.csv": "repaired"})
    later = (session.workspace / "raw.csv").stat().st_mtime + 60
    os.utime(session.workspace / "raw.csv", (later, later))
    session = launch().open(session.id)
    assert undo(session)["unattributed"] == ["raw.csv"] and files(session) == {"raw.csv": "repaired"}


def test_a_database_that_a_crash_closed_is_listed_and_goes_back_whole(launch, model):
    session = launch().create()
    session.prints(
        "import sqlite3; db = sqlite3.connect('lab.db')\n"
        "db.executescript('PRAGMA journal_mode = wal; CREATE TABLE t (x); INSERT INTO t VALUES (1)')"
    )
    done = turn(session, model, "db.executescript('UPDATE t SET x = 2')")
    session.app.discard()
    query = "import sqlite3; db = sqlite3.connect('lab.db'); print(*db.execute('SELECT * FROM t').fetchone())"
    # A worker that outlives the app closes the database in the same way.
    with closing(sqlite3.connect(session.workspace / "lab.db")) as db:
        db.execute("SELECT * FROM t")
    assert not (session.workspace / "lab.db-wal").exists()
    session = launch().open(session.id)
    assert "lab.db" in undo(session)["unattributed"]
    session.call("revert_unattributed", turn_id=done["turn_id"])
    assert session.prints(query) == "1"


def test_a_turn_whose_kernel_died_goes_back(anywhere, model):
    anywhere.put({"raw.csv": "raw"})
    model.says(fence("import os; open('r' + 'aw.csv', 'w').write('oops'); os._exit(1)"), "It died.")
    anywhere.ask("Go on")
    undo(anywhere)
    assert files(anywhere) == {"raw.csv": "raw"}


def test_what_a_turn_s_thread_writes_after_its_cell_goes_too(session, model):
    late = "def late():\n while not os.path.exists('.cache/go'): time.sleep(0.01)\n open('late', 'w').write('x')"
    turn(session, model, f"import os, threading, time\n{late}\nthreading.Thread(target=late).start()")
    session.put({".cache/go": ""})
    until(lambda: files(session) == {"late": "x"}, "the thread's file")
    undo(session)
    assert files(session) == {}


@linux
def test_what_the_user_s_background_process_writes_during_a_turn_stays(session, model):
    script = "until [ -e .cache/go ]; do sleep 0.01; done; echo x > mine; mv mine mine.txt"
    session.prints(f"import subprocess; subprocess.Popen({script!r}, shell=True)")
    turn_around(session, model, lambda: None, after="while not any('.txt' in n for n in os.listdir()): pass")
    undo(session)
    assert files(session) == {"mine.txt": "x\n"}
