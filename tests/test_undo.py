"""Undo takes a turn back and loses nothing; a fork goes its own way."""

import shutil
import sqlite3
import sys
import time
from contextlib import closing

import pytest

from harness.client import Session, refused
from harness.fakes import Held, call, fence, tool_results


def turn(session, model, code, language="python"):
    model.says(fence(code, language), "Done.")
    done = session.ask("Go on")
    assert done["status"] == "completed"
    return done


def write(session, model, path, text):
    model.says(call("write_file", path=path, content=text), "Done.")
    return session.ask(f"Write {text}")


def files(session):
    found = (path for path in session.workspace.rglob("*") if path.is_file())
    return {path.relative_to(session.workspace).as_posix(): path.read_text() for path in found}


def undos(session):
    return [exchange["turn"]["undo"] for exchange in session.every("list_exchanges")]


def fork(session, **params):
    return Session(session.app, session.call("fork_session", **params))


def test_undo_and_redo_move_files_and_variables(session, model):
    before = {"changed.txt": "old", "deleted.txt": "mine"}
    session.put(before)
    session.prints("xs = [1, 2]")
    code = "import os\nxs.clear()\nos.remove('deleted.txt')\nos.mkdir('out')\n"
    done = turn(session, model, code + "for name in 'changed.txt', 'out/new.txt': open(name, 'w').write('new')")
    assert done["undo"] == {"is_undone": False, "is_final": False, "files_only": None, "notes": []}
    session.call("undo_turn")
    assert files(session) == before
    assert session.events("turn_changed")[-1]["turn"]["undo"] == {**done["undo"], "is_undone": True}
    assert session.prints("print(xs)") == "[1, 2]"
    session.call("redo_turn")
    assert files(session) == {"changed.txt": "new", "out/new.txt": "new"}
    assert session.prints("print(xs)") == "[]"
    with refused("not_found", "no turn to redo"):
        session.call("redo_turn")


def test_r_goes_back_and_python_is_left_alone(session, model):
    session.prints("x <- 1", "r")
    turn(session, model, "x <- 2", "r")
    session.prints("mine = 3")
    session.call("undo_turn")
    assert (session.prints("cat(x)", "r"), session.prints("print(mine)")) == ("1", "3")


def test_what_the_user_did_since_is_named_and_never_lost(session, model):
    turn(session, model, "x = 1\nfor name in 'a.txt', 'b.txt': open(name, 'w').write('agent')")
    (session.workspace / "a.txt").write_text("edited")
    session.prints("mine = 2")
    session.call("undo_turn")
    assert files(session) == {"a.txt": "edited"} and session.state() == "none"
    on_files, on_cells = undos(session)[0]["notes"]
    assert "a.txt" in on_files and "mine" in on_cells
    session.prints("later = 3")
    session.call("redo_turn")
    assert files(session) == {"a.txt": "edited", "b.txt": "agent"}
    assert session.prints("print(x, mine)") == "1 2"
    session.call("undo_turn")
    assert session.prints("print(later, 'x' in dir())") == "3 False"


def test_tool_only_turns_go_back_one_by_one_with_no_kernel(session, model):
    for text in "one", "two":
        write(session, model, "f.txt", text)
    model.says("Only words.")
    assert session.ask("Why?")["undo"] is None
    seen = []
    for command in "undo_turn", "undo_turn", "redo_turn", "redo_turn", "undo_turn":
        session.call(command)
        seen.append(files(session).get("f.txt"))
    assert seen == ["one", None, "one", "two", "one"]
    session.app.assert_no_sidecar()
    write(session, model, "g.txt", "three")
    assert 'undid the turn "Write two"' in model.heard().replace('\\"', '"')
    with refused("not_found", "no turn to redo"):
        session.call("redo_turn")


def test_the_files_of_children_go_back_too(session, model):
    def reply(request):
        if tool_results(request):
            return "Done."
        is_child = "subtask" in str(request["messages"][1])
        return call("write_file", path="c.txt", content="child") if is_child else call("delegate", tasks=["subtask"])

    model.says(reply)
    session.ask("Share it out")
    assert files(session) == {"c.txt": "child"}
    session.call("undo_turn")
    assert files(session) == {}


def test_undo_and_fork_are_busy_during_a_turn(session, model):
    held = Held("Done.")
    model.says(call("write_file", path="f.txt", content="x"), held)
    asked = session.send("run_message", text="Go")
    held.wait_until_asked()
    for command in "undo_turn", "redo_turn", "fork_session":
        with refused("busy"):
            session.call(command)
    held.release()
    asked.result()


def test_a_result_with_no_copy_is_not_deleted(launch, model):
    session = launch(ASSAY_KEEP_FILE_BYTES="4").create()
    write(session, model, "big.txt", "too long")
    session.call("undo_turn")
    assert files(session) == {"big.txt": "too long"} and "big.txt" in undos(session)[0]["notes"][0]


def test_twenty_checkpoints_are_kept_and_survive_pruning(session, model):
    for number in range(22):
        write(session, model, "f.txt", str(number))
    assert [undo is None for undo in undos(session)] == [True] * 2 + [False] * 20
    session.app.call("prune")
    for _ in range(20):
        session.call("undo_turn")
    assert files(session) == {"f.txt": "1"}
    with refused("not_found", "no turn to undo"):
        session.call("undo_turn")
    session.app.call("prune")
    for _ in range(20):
        session.call("redo_turn")
    assert files(session) == {"f.txt": "21"}


def test_an_undo_that_was_cut_short_is_finished_by_the_next(launch, home, model):
    session = launch().create()
    session.prints("x = 1")
    turn(session, model, "x = 2\nfor name in 'a.txt', 'b.txt': open(name, 'w').write('agent')")
    session.call("undo_turn")
    session.app.kill()
    # As a kill between the two files leaves things.
    (session.workspace / "b.txt").write_text("agent")
    with closing(sqlite3.connect(home / "store/assay.db")) as db, db:
        db.execute("UPDATE undos SET moves = NULL")
        db.execute("UPDATE turns SET undo = replace(undo, 'true', 'false')")
    session = launch().open(session.id)
    session.call("undo_turn")
    assert files(session) == {}
    session.call("redo_turn")
    assert files(session) == {"a.txt": "agent", "b.txt": "agent"} and session.prints("print(x)") == "2"


def test_a_package_carries_no_undo(session, model, tmp_path):
    write(session, model, "f.txt", "x")
    path = session.call("export_session", path=str(tmp_path / "s.assay"))["path"]
    assert undos(Session(session.app, session.app.call("import_session", path=path))) == [None]


def test_a_fork_sleeps_can_undo_and_outlives_its_original(session, model):
    session.prints("x = 1")
    turn(session, model, "x = 2\nopen('f.txt', 'w').write('trunk')")
    branch = fork(session, name="Other")
    record = branch.call("get_session")
    assert (record["forked_from"], record["name"], branch.state()) == (session.id, "Other", "asleep")
    session.call("delete_session")
    assert branch.prints("print(x, open('f.txt').read())") == "2 trunk"
    assert [one["version"] for one in branch.every("list_artifacts")] == [1]
    branch.call("undo_turn")
    assert (branch.prints("print(x)"), files(branch)) == ("1", {})


def test_a_fork_before_a_turn_has_nothing_of_it(session, model):
    session.put({"data.txt": "raw"})
    turn(session, model, "x = 1\nopen('f.txt', 'w').write('one')")
    second = turn(session, model, "import os\nx = 2\nos.remove('data.txt')\nopen('f.txt', 'w').write('two')")
    session.prints("open('g.txt', 'w').write('later')")
    branch = fork(session, turn_id=second["turn_id"])
    assert files(branch) == {"data.txt": "raw", "f.txt": "one"}
    assert len(branch.every("list_exchanges")) == len(branch.every("list_cells")) == 1
    turn(branch, model, "print('x is', x)")
    assert "x is 1" in model.heard() and "os.remove" not in model.heard()
    branch.call("delete_session")
    assert session.prints("print(x, open('f.txt').read())") == "2 two"
    with refused("not_found"):
        fork(session, turn_id="none")


def test_a_fork_before_a_turn_of_words_has_the_files_and_variables(session, model):
    session.put({"data.txt": "raw"})
    model.says("Hello.")
    words = session.ask("Hi")
    assert files(fork(session, turn_id=words["turn_id"])) == {"data.txt": "raw"}
    session.prints("x = 1")
    model.says("Hello.")
    words = session.ask("Hi again")
    turn(session, model, "x = 2")
    assert fork(session, turn_id=words["turn_id"]).prints("print(x)") == "1"


@pytest.mark.skipif(sys.platform == "win32", reason="links need a privilege")
def test_a_fork_of_a_folder_has_its_own_and_shares_large_files(app, tmp_path):
    (folder := tmp_path / "lab").mkdir()
    (folder / "notes.txt").write_text("mine")
    with (tmp_path / "reads.bam").open("wb") as large:
        large.truncate((1 << 30) + 1)
    session = app.create(workspace=str(folder))
    session.call("add_files", paths=[large.name])
    branch = fork(session)
    app.assert_no_sidecar()
    assert not branch.call("get_session")["in_place"] and (branch.workspace / "reads.bam").is_symlink()
    code = "print(open('notes.txt').read(), len(open('reads.bam').read(3)))\nopen('notes.txt', 'w').close()"
    assert branch.prints(code) == "mine 3" and (folder / "notes.txt").read_text() == "mine"


def test_redo_brings_back_the_checkpoint_of_a_kernel_that_crashed(launch, model):
    session = launch(ASSAY_CHECKPOINT_AFTER_S="1").create()
    session.prints("x = 1")
    model.says(fence("import time\ntime.sleep(1.2)\nfit = 42"), fence("import os\nos._exit(1)"), "Done.")
    session.ask("Fit it")
    session.call("undo_turn")
    assert "Redo brings back its last checkpoint" in undos(session)[0]["notes"][0]
    assert session.prints("print('fit' in globals())") == "False"
    session.call("redo_turn")
    session.call("recover_kernel")
    assert session.prints("print(fit)") == "42"


def test_an_undone_turn_does_not_stand_in_an_export(session, model, tmp_path):
    session.prints("xs = [1, 2, 3]")
    model.says(fence("xs.pop()"), "The outlier is out.")
    session.ask("Drop it")
    session.call("undo_turn")
    notebook, report = tmp_path / "n.ipynb", tmp_path / "r.md"
    assert session.call("export_notebook", path=str(notebook))["notes"] == ["Undone turns that were left out: 1."]
    session.call("export_report", path=str(report))
    for text in notebook.read_text("utf-8"), report.read_text("utf-8"):
        assert "xs = [1, 2, 3]" in text and "xs.pop" not in text and "outlier" not in text
    session.call("export_notebook", path=str(notebook), everything=True)
    assert "xs.pop" in notebook.read_text("utf-8") and "This turn was undone" in notebook.read_text("utf-8")
    path = session.call("export_session", path=str(tmp_path / "s.assay"))["path"]
    imported = undos(Session(session.app, session.app.call("import_session", path=path)))[0]
    assert imported["is_undone"] and imported["is_final"]


def test_a_fork_before_a_turn_has_the_empty_folders_that_it_wrote_into(session, model):
    session.prints("import os, time\nos.mkdir('results')")
    time.sleep(0.05)
    done = turn(session, model, "time.sleep(0.05)\nos.mkdir('new')\nopen('results/a.txt', 'w').close()")
    branch = fork(session, turn_id=done["turn_id"])
    assert [path.name for path in branch.workspace.rglob("*")] == ["results"]


def hears_of_a_loss(session, model):
    model.says("Words.")
    session.ask("Why?")
    return "kernel has ended" in model.heard()


def test_a_fork_is_told_only_of_variables_that_are_gone(session, model):
    turn(session, model, "x = 1")
    second = turn(session, model, "x = 2")
    assert not hears_of_a_loss(fork(session), model)
    session.call("stop_kernel")
    assert hears_of_a_loss(fork(session), model)
    assert not hears_of_a_loss(fork(session, turn_id=second["turn_id"]), model)
    third = turn(session, model, "x = 3")
    assert hears_of_a_loss(fork(session, turn_id=third["turn_id"]), model)


@pytest.mark.parametrize("restarts", [False, True])
def test_a_restart_after_an_undo_is_told(session, model, restarts):
    turn(session, model, "x = 1")
    turn(session, model, "x = 2")
    session.call("undo_turn")
    if restarts:
        session.call("restart_kernel")
    assert hears_of_a_loss(session, model) == restarts


@pytest.mark.skipif(not shutil.which("Rscript"), reason="R is not installed")
def test_a_path_in_an_r_variable_follows_a_fork(session):
    session.prints('out <- c(a = file.path(getwd(), "r.txt"), b = NA); same <- out; delayedAssign("p", stop())', "r")
    branch = fork(session)
    assert branch.prints('writeLines("fork", out[["a"]]); cat(identical(out, same), is.na(out[2]))', "r") == "TRUE TRUE"
    assert (files(session), files(branch)) == ({}, {"r.txt": "fork\n"})
    assert session.prints('cat(dirname(out[["a"]]) == getwd())', "r") == "TRUE"


@pytest.mark.skipif(not shutil.which("Rscript"), reason="R is not installed")
def test_an_r_value_that_is_partly_kept_is_not_called_gone(session, model):
    turn(session, model, 'parts <- list(file("a.txt", "w"), 5)', "r")
    session.call("sleep_kernel", language="r")
    turn(session, model, "cat(parts[[2]])", "r")
    assert "now gone or incomplete: parts" in model.heard()
    assert "are gone or incomplete: parts" in session.call("kernel_status", language="r")["notice"]
