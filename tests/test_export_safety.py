"""An export holds what the user can see in the session, says what it lacks, and destroys no file."""

import json
import re
import zipfile
from pathlib import Path

import nbformat
import pytest
from nbformat import v4

from harness.client import Session, refused, stream
from harness.fakes import call, fence

PRIVATE = "Made-up Person"


def packaged(session, tmp_path, **choices):
    """All that the package holds, its notes, and the session that it opens as."""
    path = str(tmp_path / "shared.assay")
    notes = session.call("export_session", path=path, **choices)["notes"]
    with zipfile.ZipFile(path) as package:
        content = b"".join(map(package.read, package.namelist())).decode(errors="replace")
    return content, " ".join(notes), Session(session.app, session.app.call("import_session", path=path))


def exported(session, path, **params):
    command = "export_notebook" if path.suffix in (".ipynb", ".qmd") else "export_report"
    notes = session.call(command, path=str(path), **params)["notes"]
    return path.read_text(encoding="utf-8"), " ".join(notes)


@pytest.fixture
def session(launch, user_home):
    """Its trash is in a made-up home folder."""
    return launch(HOME=str(user_home), XDG_DATA_HOME=str(user_home / "share")).create()


def test_a_package_holds_nothing_of_a_trashed_file(session, model, tmp_path):
    session.put({"patients.csv": f"name,age\n{PRIVATE},41\n", "unused.csv": PRIVATE})
    session.prints("open('count.txt', 'w').write(str(len(host.read_file('patients.csv'))))")
    forwarded = call("call_tool", name="read_file", arguments={"path": "patients.csv"})
    model.says([call("read_file", path="./patients.csv"), forwarded], "Seen.")
    session.ask("Look at @patients.csv")
    for path in ("patients.csv", "unused.csv"):
        session.call("trash_file", path=path)
    content, notes, copy = packaged(session, tmp_path)
    assert PRIVATE not in content and "unused.csv" not in content
    assert "Deleted files were left out: patients.csv, unused.csv" in notes
    assert [path.name for path in copy.workspace.iterdir()] == ["count.txt"]
    assert copy.ask("And then?")["status"] == "completed" and "count.txt" in model.heard()


def test_a_new_file_of_the_same_name_does_not_bring_a_trashed_one_along(session, tmp_path):
    for text in (PRIVATE, "anonymous"):
        (tmp_path / "patients.csv").write_text(text)
        session.call("add_files", paths=[str(tmp_path / "patients.csv")])
        if text == PRIVATE:
            session.call("trash_file", path="patients.csv")
    content, _, copy = packaged(session, tmp_path)
    assert PRIVATE not in content and (copy.workspace / "patients.csv").read_text() == "anonymous"


def test_a_package_holds_no_deleted_cell_and_no_draft(app, model, tmp_path):
    session = Session(app, app.call("create_session"))
    session.prints(f"print('{PRIVATE}', '.' * 1_100_000); open('a.txt', 'w').write('kept')")
    session.prints("open('b.txt', 'w').write('result')")
    draft = session.call("insert_cell", code=PRIVATE, kind="markdown")
    session.call("edit_cell", entry_id=draft["entry_id"], code="Patient 1")
    steps = iter([fence(f"print('{PRIVATE}')"), "Done."])
    # A fence is no title, so the session goes on showing the first words of its first cell.
    model.says(lambda request: "```" if "Write a title" in str(request) else next(steps))
    session.ask("Go on")
    for entry in session.every("list_notebook"):
        if PRIVATE in entry["cell"]["code"]:
            session.call("delete_cell", entry_id=entry["entry_id"])
    content, notes, copy = packaged(session, tmp_path)
    assert PRIVATE not in content and "Deleted cells that were left out" in notes
    assert [cell["code"] for cell in copy.every("list_cells")] == ["open('b.txt', 'w').write('result')", "Patient 1"]
    assert (copy.workspace / "a.txt").read_text() == "kept"
    assert copy.call("reproduce", path="b.txt")["verdict"] == "identical"


def test_a_package_is_listed_first_and_the_user_can_leave_things_out(session, tmp_path):
    session.put({".env": "A=1", "notes.txt": PRIVATE})
    session.prints(f"open('out.txt', 'w').write('{PRIVATE}')")
    entry_id = session.every("list_notebook")[0]["entry_id"]
    session.call("edit_cell", entry_id=entry_id, code="open('out.txt', 'w').write('clean')")
    session.call("run_cells")
    listed = session.call("preview_package")
    assert [(file["path"], file["earlier_versions"]) for file in listed["files"]] == [("notes.txt", 0), ("out.txt", 1)]
    assert (listed["cells"], listed["earlier_runs"]) == (1, 1) and ".env" in " ".join(listed["notes"])
    content, notes, copy = packaged(session, tmp_path, earlier_versions=False, leave_out=["notes.txt"])
    assert PRIVATE not in content and "notes.txt" in notes
    assert copy.call("reproduce", path="out.txt")["verdict"] == "identical"


def test_an_export_over_a_notebook_that_changed_asks_and_keeps_it(launch, tmp_path):
    path = tmp_path / "study.ipynb"
    nbformat.write(v4.new_notebook(cells=[v4.new_code_cell("old = 1")]), path)
    app = launch()
    session_id = app.call("import_notebook", path=str(path))["session_id"]
    app.quit()
    nbformat.write(v4.new_notebook(cells=[v4.new_code_cell("old = 1"), v4.new_code_cell("newer = 2")]), path)
    newer = path.read_text()
    session = launch().open(session_id)
    with refused("busy", "changed since this session imported"):
        exported(session, path)
    assert path.read_text() == newer
    text, notes = exported(session, path, overwrite=True)
    assert "newer" not in text and Path(re.search(r'kept as "(.*)"', notes)[1]).read_text() == newer
    assert "kept as" not in exported(session, path)[1], "its own export needs neither a question nor a copy"


def test_an_export_keeps_a_copy_of_a_file_that_it_has_never_seen(session, tmp_path):
    (tmp_path / "paper.md").write_text("An hour of writing")
    _, notes = exported(session, tmp_path / "paper.md")
    assert Path(re.search(r'kept as "(.*)"', notes)[1]).read_text() == "An hour of writing"


@pytest.mark.parametrize("change", ["none", "edited", "other data", "deleted"])
def test_an_answer_is_marked_once_its_cells_have_changed(session, model, tmp_path, change):
    session.put({"n.txt": "17"})
    model.says(fence("print(open('n.txt').read())"), "It is 17.")
    session.ask("How many?")
    entry_id = session.every("list_notebook")[0]["entry_id"]
    if change == "edited":
        session.call("edit_cell", entry_id=entry_id, code="print(23)")
    elif change == "other data":
        session.put({"n.txt": "23"})
    elif change == "deleted":
        session.call("delete_cell", entry_id=entry_id)
    session.call("run_cells")
    for name in ("a.html", "a.ipynb"):
        text, notes = exported(session, tmp_path / name)
        assert ("out of date" in text, "out of date" in notes) == (change != "none",) * 2


def test_a_skipped_cell_exports_with_the_outputs_that_it_shows(session, tmp_path):
    session.put({"n.txt": "1"})
    session.prints("open('n.txt').close()")
    session.prints("print(617 * 2)")
    (session.workspace / "n.txt").unlink()
    session.call("run_cells")
    for name in ("a.md", "a.ipynb"):
        text, notes = exported(session, tmp_path / name)
        assert "1234" in text and "skipped in the last run" in text and "earlier run: 1" in notes
    assert stream(json.loads(text)["cells"][1]) == "1234\n"


@pytest.mark.parametrize("name", ["a.html", "a.md"])
def test_a_report_names_the_outputs_that_it_cannot_hold(session, tmp_path, name):
    chart = {"data": [], "layout": {"title": {"text": "Growth <b>"}}}
    session.prints(f"display({{'application/vnd.plotly.v1+json': {chart}}}, raw=True)")
    session.prints("display({'text/html': '<iframe srcdoc=map></iframe>', 'text/plain': 'Map'}, raw=True)")
    text, notes = exported(session, tmp_path / name)
    assert text.count("Left out here") == 2 and 'the Plotly chart "Growth <b>"' in notes and "embedded output" in notes


def test_a_renamed_input_is_not_taken_for_a_deleted_one(session, tmp_path):
    session.put({"in.txt": "17"})
    session.prints("open('out.txt', 'w').write(open('in.txt').read())")
    session.call("rename_file", path="in.txt", to="raw.txt")
    _, notes, copy = packaged(session, tmp_path)
    assert notes == "" and copy.call("reproduce", path="out.txt")["verdict"] == "identical"


def test_a_package_of_the_home_folder_leaves_out_its_trash(launch, user_home, tmp_path):
    app = launch(HOME=str(user_home), XDG_DATA_HOME=str(user_home / ".local/share"))
    session = app.create(workspace=str(user_home))
    session.put({"patients.csv": PRIVATE})
    session.call("trash_file", path="patients.csv")
    session.prints("1")
    assert PRIVATE not in packaged(session, tmp_path)[0]
