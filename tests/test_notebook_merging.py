"""A notebook's file changes on disk, and the session takes those changes without losing its own."""

import subprocess

import pytest
from nbformat import v4

from harness.client import refused, stream, until
from harness.tied import Tied, read_notebook, sources, without_autosave, write_notebook

A, B, C = "a = load(1)", "b = fit(a, 2)", "c = plot(b, 3)"


@pytest.fixture
def app(launch):
    return without_autosave(launch())


@pytest.fixture
def path(tmp_path):
    return tmp_path / "project" / "a.ipynb"


@pytest.fixture(params=["ids", "no ids", "script"])
def write(request, path):
    """Writes these cells as a notebook file of some kind, and returns its path."""

    def write(*codes):
        if request.param != "script":
            return write_notebook(path, *codes, ids=request.param == "ids")
        path.parent.mkdir(exist_ok=True)
        path.with_suffix(".py").write_text("\n".join(f"# %%\n{code}\n" for code in codes))
        return path.with_suffix(".py")

    return write


def test_a_change_on_disk_shows_unasked_and_touches_no_other_cell(app, path):
    session = Tied(app, write_notebook(path, A, B, C))
    session.hears("saved")
    first = session.entry(A)
    write_notebook(path, A, "new = 4", "c = plot(b, 30)")
    until(lambda: len(session.events("notebook_entry_changed")) == 2, "the changed cells")
    assert session.codes() == [A, "new = 4", "c = plot(b, 30)"] and session.entry(A) == first
    assert session.file()["state"] == "saved"


def test_changes_to_different_cells_merge(app, write):
    session = Tied(app, write(A, B, C, "d = 4"))
    session.edit("load(1)", "load(10)")
    session.call("insert_cell", code="mine = 1", before=session.entry(C)["entry_id"])
    session.on("d = 4", "delete_cell")
    write("top = 0", A, "b = fit(a, 20)", C, "d = 4", "end = 5")
    saved = session.save()
    merged = ["top = 0", "a = load(10)", "b = fit(a, 20)", "mine = 1", C, "end = 5"]
    assert session.codes() == merged and all(code.encode() in saved for code in merged) and b"d = 4" not in saved


def test_a_move_on_one_side_keeps_an_edit_on_the_other(app, write):
    session = Tied(app, write(A, B, C))
    session.edit("plot(b, 3)", "plot(b, 30)")
    write(C, A, B)
    session.save()
    assert session.codes() == ["c = plot(b, 30)", A, B]
    session.on(B, "move_cell", before=session.entry(A)["entry_id"])
    write("c = plot(b, 30)", "a = load(10)", B)
    session.save()
    assert session.codes() == ["c = plot(b, 30)", B, "a = load(10)"]


@pytest.mark.parametrize(
    ("keep", "kept"), [("mine", ["b = mine"]), ("theirs", ["b = theirs"]), ("both", ["b = mine", "b = theirs"])]
)
def test_a_cell_changed_on_both_sides_shows_both_until_the_user_chooses(app, write, keep, kept):
    session = Tied(app, write(A, B, C))
    session.edit(B, "b = mine")
    theirs = write(A, "b = theirs", C).read_bytes()
    with refused("busy", "cell 2 was changed both"):
        session.save()
    assert session.path.read_bytes() == theirs
    write(A, "b = theirs", C, "later = 1")
    conflict = {"entry_id": session.entry("b = mine")["entry_id"], "theirs": "b = theirs", "is_deleted_here": False}
    assert session.file()["conflicts"] == [conflict]
    assert session.on("b = mine", "resolve_conflict", keep=keep)["conflicts"] == []
    saved = session.save()
    assert session.codes() == [A, *kept, C, "later = 1"]
    assert [code for code in ("b = mine", "b = theirs") if code.encode() in saved] == kept


@pytest.mark.parametrize(("keep", "kept"), [("mine", [A, "b = fit(a, 20)"]), ("theirs", [A, "c = plot(b, 30)"])])
def test_a_deletion_never_takes_the_other_sides_edit_unasked(app, path, keep, kept):
    session = Tied(app, write_notebook(path, A, B, C))
    session.edit("fit(a, 2)", "fit(a, 20)")
    session.on(C, "delete_cell")
    write_notebook(path, A, "c = plot(b, 30)")
    conflicts = session.file()["conflicts"]
    assert {(it["theirs"], it["is_deleted_here"]) for it in conflicts} == {(None, False), ("c = plot(b, 30)", True)}
    for conflict in conflicts:
        session.call("resolve_conflict", entry_id=conflict["entry_id"], keep=keep)
    session.save()
    assert sources(path) == kept


def test_the_same_change_on_both_sides_is_no_conflict(app, write):
    session = Tied(app, write(A, B))
    session.edit("load(1)", "load(10)")
    session.call("insert_cell", code=C)
    write("a = load(10)", B, C)
    assert session.file()["state"] == "saved" and session.codes() == ["a = load(10)", B, C]


def test_outputs_and_tags_merge_too(app, path):
    def cell(name, printed, *tags):
        outputs = [v4.new_output("stream", text=printed)]
        return v4.new_code_cell(f"print('{name}')", id=name, outputs=outputs, metadata={"tags": list(tags)})

    session = Tied(app, write_notebook(path, cell("a", "old", "x", "y"), cell("b", "old")))
    session.on("'a'", "set_tags", tags=["y", "mine"])
    session.call("run_cells", entry_ids=[session.entry("'b'")["entry_id"]])
    write_notebook(path, cell("a", "pulled", "x", "theirs"), cell("b", "old"), lab=7)
    session.save()
    saved = read_notebook(path)
    assert [(stream(cell), cell.metadata.tags) for cell in saved.cells] == [("pulled", ["theirs", "mine"]), ("b\n", [])]
    assert stream(session.entry("'a'")["cell"]) == "pulled" and saved.metadata == {"lab": 7}


def test_a_damaged_file_is_named_with_its_line_and_never_overwritten(app, write):
    session = Tied(app, write(A, B))
    good = session.path.read_text()
    session.edit("load(1)", "load(10)")
    lines = good.splitlines(keepends=True)
    damaged = "".join([*lines[:3], "<<<<<<< HEAD\n", lines[3], "=======\n", ">>>>>>> theirs\n", *lines[4:]])
    session.path.write_text(damaged)
    session.hears("damaged")
    with refused("busy", "merge conflict, from line 4"):
        session.save()
    with refused("invalid", "merge conflict, from line 4"):
        Tied(app, session.path)
    assert session.path.read_text() == damaged
    session.path.write_text(good)
    assert b"load(10)" in session.save()


@pytest.mark.parametrize(
    ("name", "text", "cause"),
    [
        ("a.ipynb", '{\n"cells": [\n{"source": "a",}]}', "line 3"),
        ("a.ipynb", '{\n"cells": [\n{"sou', "ends too early, at line 3"),
        ("a.ipynb", '{"cells": [\n{},\n{"source": 1}]}', "cell 2, at line 3"),
        ("a.Rmd", "```{r}\n<<<<<<< HEAD\n1\n=======\n2\n>>>>>>> main\n```\n", "from line 2"),
        ("a.py", "x = 1\n", "no cells"),
    ],
)
def test_what_cannot_be_opened_makes_no_session(app, tmp_path, name, text, cause):
    (tmp_path / name).write_text(text)
    with refused("invalid", cause):
        Tied(app, tmp_path / name)
    assert app.every("list_sessions") == []


def test_prose_may_quote_a_conflict(app, path):
    path.parent.mkdir()
    path.with_suffix(".Rmd").write_text("Git writes:\n\n```\n<<<<<<< HEAD\n1\n=======\n2\n>>>>>>> main\n```\n")
    assert len(Tied(app, path.with_suffix(".Rmd")).codes()) == 1


def test_a_file_that_is_gone_is_written_again_only_when_asked(launch, path):
    session = Tied(launch(), write_notebook(path, A, lab=7))
    path.unlink()
    session.hears("missing")
    session.edit("load(1)", "load(10)")
    session.app.quit()
    assert not path.exists()
    launch().call("save_notebook", session_id=session.id)
    assert sources(path) == ["a = load(10)"] and read_notebook(path).metadata.lab == 7


def test_a_deleted_file_comes_back_with_its_own_bytes(app, tmp_path):
    (tmp_path / "project").mkdir()
    path, text = tmp_path / "project/a.py", b"import os\r\n\r\n#%% Load data\r\nx = 1\r\n"
    path.write_bytes(text)
    session = Tied(app, path)
    until(lambda: session.every("list_artifacts"), "a version of the file")
    path.unlink()
    assert session.save() == text


def test_a_renamed_file_keeps_its_session(app, path):
    session = Tied(app, write_notebook(path.parent / "old/a.ipynb", A), workspace=str(path.parent))
    session.call("rename_file", path="old", to="new")
    moved = path.parent / "new/a.ipynb"
    assert session.file()["path"] == str(moved)
    moved.rename(path.parent / "b.ipynb")
    again = Tied(app, path.parent / "b.ipynb", workspace=str(path.parent))
    assert (again.id, again.call("get_session")["name"], again.file()["state"]) == (session.id, "b.ipynb", "saved")


def test_the_diff_is_by_cell_against_the_last_commit(app, path):
    session = Tied(app, write_notebook(path, A, B, C, "d = 4; d", "e = 5", "f = 6"))
    assert not session.call("diff_notebook")["is_committed"]
    git = ["git", "-C", str(path.parent), "-c", "user.name=Test", "-c", "user.email=test@example.invalid"]
    for arguments in (["init", "-q"], ["add", "."], ["commit", "-qm", "Start"]):
        subprocess.run([*git, *arguments], check=True)
    session.edit("fit(a, 2)", "fit(a, 20)")
    session.on(C, "delete_cell")
    session.on("f = 6", "move_cell", before=session.entry(A)["entry_id"])
    session.call("run_cells", entry_ids=[session.entry(code)["entry_id"] for code in ("d = 4", "e = 5")])
    session.save()
    session.on("e = 5", "set_tags", tags=["slow"])
    session.call("insert_cell", code="g = 7")
    flags = ("is_moved", "are_outputs_changed", "are_tags_changed")
    cells = session.call("diff_notebook")["cells"]
    assert [(cell["change"], cell["old_code"], *(flag for flag in flags if cell[flag])) for cell in cells] == [
        ("same", "f = 6", "is_moved"),
        ("same", A),
        ("changed", B),
        ("removed", C),
        ("same", "d = 4; d", "are_outputs_changed"),
        ("same", "e = 5", "are_tags_changed"),
        ("added", None),
    ]
