"""Lineage through variables, histories that follow a rename, and the files of a fork."""

import shutil
import sys
import zipfile

import pytest

from harness.client import Session
from harness.fakes import fence


def paths(session, path, side="inputs", **params):
    return [one["path"] for one in session.call("get_lineage", path=path, **params)[side]]


def history(session, path, **params):
    versions = session.app.every("list_artifacts", session_id=session.id, path=path, limit=2, **params)
    assert {one["path"] for one in versions} == {path}
    return [(one["version"], session.call("read_text", path=path, version=one["version"])["text"]) for one in versions]


def write(session, path, *texts):
    for text in texts:
        session.prints(f"import os\nos.makedirs('old', exist_ok=True)\nopen({path!r}, 'w').write({text!r})")


def test_lineage_goes_through_variables_in_both_directions(session):
    session.put({"a.txt": "1", "b.txt": "2", "other.txt": "3"})
    session.prints("import os\nother = open('other.txt').read()\nparts = [open('a.txt').read()]")
    session.prints("parts.append(open(os.path.join('.', 'b' + '.txt')).read())")
    session.prints("open('out.txt', 'w').write(os.sep.join(parts))\nopen('spare.txt', 'w').write(other)")
    assert paths(session, "out.txt") == ["a.txt", "b.txt"]
    assert paths(session, "a.txt", "outputs") == ["out.txt"]
    assert paths(session, "other.txt", "outputs") == ["spare.txt"]


@pytest.mark.parametrize("who", ["user", "cell"])
@pytest.mark.parametrize(("old", "new", "path"), [("old/a.txt", "b.txt", "b.txt"), ("old", "new", "new/a.txt")])
def test_history_and_lineage_follow_a_rename(session, who, old, new, path):
    session.put({"in.txt": "two"})
    write(session, "old/a.txt", "one")
    session.prints("text = open('in.txt').read()")
    session.prints("open('old/a.txt', 'w').write(text)")
    if who == "user":
        session.call("rename_file", path=old, to=new)
    else:
        session.prints(f"os.rename({old!r}, {new!r})")
    assert history(session, path) == [(1, "one"), (2, "two")]
    assert paths(session, path) == ["in.txt"] and paths(session, "in.txt", "outputs") == [path]
    assert "write(text)" in session.call("get_lineage", path=path)["code"]
    assert [session.call("reproduce", path=path, version=n)["verdict"] for n in (1, 2)] == ["identical"] * 2
    assert [(it["path"], it["version"]) for it in session.every("list_reproductions")] == [(path, 1), (path, 2)]
    session.call("save_text", path=path, text="three")
    assert history(session, path, order="newest") == [(3, "three"), (2, "two"), (1, "one")]
    session.call("restore_artifact", path=path, version=1)
    assert (session.workspace / path).read_text() == "one" and not (session.workspace / "old/a.txt").exists()


def test_a_history_survives_a_rename_back_and_a_name_that_was_used(session):
    write(session, "a.txt", "one", "two")
    session.call("rename_file", path="a.txt", to="b.txt")
    write(session, "b.txt", "three", "four")
    session.call("rename_file", path="b.txt", to="a.txt")
    assert history(session, "a.txt") == list(enumerate(["one", "two", "three", "four"], 1))
    write(session, "c.txt", "x", "y")
    session.prints("os.replace('c.txt', 'a.txt')")
    assert [text for _, text in history(session, "a.txt")] == ["one", "two", "three", "four", "x", "y"]


@pytest.mark.skipif(sys.platform == "win32", reason="needs mv")
@pytest.mark.parametrize("env", [{}, {"ASSAY_SANDBOX": "none", "ASSAY_WATCH": "scan"}], ids=["watched", "scanned"])
def test_a_history_follows_a_rename_by_a_command_or_another_program(launch, env):
    session = launch(**env).create()
    write(session, "a.txt", "one", "two")
    session.prints("!mv a.txt b.txt")
    (session.workspace / "b.txt").rename(session.workspace / "c.txt")
    session.prints("pass")
    assert history(session, "c.txt") == [(1, "one"), (2, "two")]


def test_a_renamed_input_is_still_followed(session):
    session.put({"in.txt": "1"})
    first = session.run("open('mid.txt', 'w').write(open('in.txt').read())")["cell_id"]
    session.call("rename_file", path="mid.txt", to="clean.txt")
    last = session.run("open('out.txt', 'w').write(open('clean.txt').read())")["cell_id"]
    session.call("rename_file", path="in.txt", to="raw.txt")
    assert paths(session, "clean.txt") == ["raw.txt"] and paths(session, "raw.txt", "outputs") == ["clean.txt"]
    found = session.call("reproduce", path="out.txt")
    assert (found["verdict"], found["cell_ids"]) == ("identical", [first, last])


def test_a_file_with_no_copy_keeps_its_history_too(launch):
    session = launch(ASSAY_KEEP_FILE_BYTES="5").create()
    write(session, "a.txt", "one", "far too large")
    session.call("rename_file", path="a.txt", to="b.txt")
    versions = session.app.every("list_artifacts", session_id=session.id, path="b.txt")
    assert [(one["version"], one["is_kept"]) for one in versions] == [(1, True), (2, False)]


def test_an_undone_rename_leaves_the_history_where_it_was(session, model):
    session.put({"in.txt": "1"})
    session.prints("open('a.txt', 'w').write(open('in.txt').read() * 2)")
    model.says(fence("import os\nos.rename('a.txt', 'b.txt')"), "Done.")
    session.ask("Rename it")
    session.call("undo_turn")
    assert history(session, "a.txt") == [(1, "11")] and not (session.workspace / "b.txt").exists()
    assert paths(session, "in.txt", "outputs") == ["a.txt"]


def test_a_package_does_not_tell_a_name_that_no_cell_used(session, tmp_path):
    session.put({"Made-up Person.txt": "1"})
    session.call("rename_file", path="Made-up Person.txt", to="subject.txt")
    with zipfile.ZipFile(session.call("export_session", path=str(tmp_path / "s.assay"))["path"]) as package:
        assert not any(b"Person" in package.read(name) for name in package.namelist())


def fork_of(original, *cells, language="python"):
    """The cells get the full path of a file that differs between the two sessions."""
    original.put({"d.txt": "original\n"})
    for code in cells:
        original.prints(code % (original.workspace / "d.txt").as_posix(), language)
    fork = Session(original.app, original.call("fork_session"))
    fork.put({"d.txt": "fork\n"})
    return fork


def test_the_cells_of_a_fork_name_its_own_files(app, tmp_path):
    (tmp_path / "study").mkdir()
    fork = fork_of(app.create(workspace=str(tmp_path / "study")), "print(open('%s').read())")
    assert fork.prints(fork.every("list_cells")[0]["code"]) == "fork"


READS = {
    "python": (
        "import glob, os\nfiles = {'data': '%s'}",
        ["open(files['data']).read()", "glob.glob(os.path.dirname(files['data']) + '/*')", "!cat {files['data']}"],
    ),
    "r": ("files <- list(data = '%s')", ["readLines(files$data)", "list.files(dirname(files$data))"]),
}


@pytest.mark.parametrize("env", [{}, {"ASSAY_SANDBOX": "none"}], ids=["sandbox", "no sandbox"])
@pytest.mark.parametrize(
    "language", ["python", pytest.param("r", marks=pytest.mark.skipif(not shutil.which("Rscript"), reason="needs R"))]
)
def test_a_fork_refuses_a_path_into_its_original(launch, tmp_path, env, language):
    (tmp_path / "study").mkdir()
    original, (setup, reads) = launch(**env).create(workspace=str(tmp_path / "study")), READS[language]
    fork = fork_of(original, setup, language=language)
    original.call("delete_session")
    for code in reads:
        assert "was forked from" in fork.run(code, language)["error"], code


@pytest.mark.skipif(sys.platform != "linux", reason="needs a sandbox")
def test_the_sandbox_hides_the_original_from_a_forks_subprocesses(app, tmp_path):
    (tmp_path / "study").mkdir()
    fork = fork_of(app.create(workspace=str(tmp_path / "study")), "open('run.sh', 'w').write('cat %s')")
    assert "No such file" in fork.prints("import subprocess\nprint(subprocess.getoutput('sh run.sh'))")
