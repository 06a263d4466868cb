"""Saving a notebook in place changes only the bytes that it must."""

import json
import random

import pytest
from nbformat import v4

from harness.client import refused, stream, until
from harness.tied import Tied, changed_lines, read_notebook, sources, without_autosave, write_notebook

PIXEL = "iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mNk+M9QDwADhgGAWjR9awAAAABJRU5ErkJggg=="
ODD = {
    "nbformat_minor": 99,
    "metadata": {"lab": {"big": 2**70}},
    "cells": [
        {"source": ["a = '<é>'\n", "x = 1\n", "b = '</é>'"], "cell_type": "code", "metadata": {"tags": ["k"], "x": 1.0}}
        | {"outputs": [{"output_type": "future"}, {"output_type": "display_data", "data": {"a/json": float("nan")}}]},
        {"cell_type": "future", "metadata": {}},
        {"cell_type": "markdown", "source": "one\ntwo", "attachments": {"a.png": {"image/png": PIXEL}}},
    ],
    "nbformat": 4,
}
OLD = {"cell_type": "code", "input": ["x = 1\n", "y"], "language": "python", "outputs": [], "prompt_number": 3}
VERSION_3 = {"nbformat": 3, "worksheets": [{"cells": [{"cell_type": "heading", "level": 2, "source": ["Aim"]}, OLD]}]}
RMD = (
    "\n---\ntitle: Doses\n---\nSome *text*.  \n\n\n```{r load,echo = FALSE }\n\nx = 1\ny <- 2  \n\n```\n"
    "- item\n\n  ````{r}\n  #| label: fit\n  z <- 3\n\n  w <- 4\n  ````\n\n"
    "```{sql,eval=FALSE}\nselect 1\n```\n\n```{r}\n```"
)
SCRIPT = "# ---\n# jupyter:\n#   a: b\n# ---\n\nimport os\n\n\n"
SCRIPT += '#%% Load tags=["k"]\n\nx = 1 # é\n\n\n# %% [markdown]\n#Notes\n# more\n# %%\n'
FILES = {
    "tabs.ipynb": json.dumps(ODD, indent="\t").encode(),
    "escapes.ipynb": json.dumps(ODD, indent=2).replace("<", "\\u003c").encode() + b"\n\n",
    "one line.ipynb": json.dumps(ODD, separators=(",", ":")).encode(),
    "windows.ipynb": json.dumps(ODD, indent=1, ensure_ascii=False).replace("\n", "\r\n").encode("utf-8-sig"),
    "version 3.ipynb": json.dumps(VERSION_3, indent=1).encode(),
    "a.Rmd": RMD.encode(),
    "windows.qmd": RMD.replace("\n", "\r\n").encode(),
    "mixed.Rmd": RMD.replace("\n", "\r\n", 7).encode(),
    "a.py": SCRIPT.encode(),
    "latin.R": SCRIPT.encode("cp1252"),
    "wide.py": SCRIPT.encode("utf-16"),
}


@pytest.fixture
def app(launch):
    return without_autosave(launch())


@pytest.fixture
def project(tmp_path):
    (tmp_path / "project").mkdir()
    return tmp_path / "project"


def opened(app, project, name, content=None):
    (project / name).write_bytes(FILES[name] if content is None else content)
    return Tied(app, project / name)


@pytest.mark.parametrize("name", FILES)
def test_no_change_changes_no_byte_and_an_edit_only_its_own(app, project, name):
    session = opened(app, project, name)
    assert session.save() == FILES[name] and session.file()["state"] == "saved"
    session.edit("x = 1", "x = 2")
    assert session.file()["state"] == "unsaved"
    old, new = (text.encode("utf-16-le" if name == "wide.py" else "ascii") for text in ("x = 1", "x = 2"))
    assert session.save() == FILES[name].replace(old, new)
    session.edit("x = 2", "x = 1")
    assert session.save() == FILES[name] and [file.name for file in project.iterdir()] == [name]
    assert session.state() == "none"


@pytest.mark.parametrize("name", ["tabs.ipynb", "escapes.ipynb", "a.Rmd", "a.py"])
def test_a_new_cell_only_adds_lines_and_goes_without_a_trace(app, project, name):
    session = opened(app, project, name)
    added = session.call("insert_cell", code="new", before=session.entry("x = 1")["entry_id"])
    assert all(line.startswith("+") for line in changed_lines(FILES[name], session.save()))
    session.call("delete_cell", entry_id=added["entry_id"])
    assert session.save() == FILES[name]


def test_each_part_of_a_document_is_edited_in_place(app, project):
    session = opened(app, project, "a.Rmd")
    for old, new, lines in [
        ("echo = FALSE", "echo=TRUE", ["-```{r load,echo = FALSE }", "+```{r load,echo=TRUE }"]),
        ("eval=FALSE", "eval=TRUE", ["-```{sql,eval=FALSE}", "+```{sql,eval=TRUE}"]),
        ("Some", "More", ["-Some *text*.", "+More *text*."]),
        ("Doses", "Trial", ["-title: Doses", "+title: Trial"]),
        ("select 1", "select 2", ["-select 1", "+select 2"]),
        ("w <- 4", "w <- 4\nv <- 5", ["+v <- 5"]),
    ]:
        before = session.path.read_bytes()
        session.edit(old, new)
        assert changed_lines(before, session.save()) == lines
    assert "\n  w <- 4\n  v <- 5\n  ````\n" in session.path.read_text()


def test_a_quote_that_is_still_open_costs_a_script_none_of_its_markers(app, project):
    session = opened(app, project, "a.py")
    session.edit("import os", "import os\n'''")
    session.save()
    session.edit("\n'''", "")
    assert session.save() == FILES["a.py"]


def test_a_script_holds_tags_prose_and_the_other_language_as_jupytext_does(app, project):
    session = opened(app, project, "b.py", b"first\n\n# %% Fit\nsecond\n")
    session.on("second", "set_tags", tags=["slow"])
    session.on("second", "edit_cell", language="r")
    session.call("insert_cell", code="Aim\n\nMore", kind="markdown", before=session.entry("first")["entry_id"])
    expected = '# %% [markdown]\n# Aim\n#\n# More\n\n# %%\nfirst\n\n# %% Fit language="R" tags=["slow"]\n# second\n'
    assert session.save().decode() == expected
    copy = opened(app, project, "c.py", expected.encode()).entry("second")
    assert (copy["cell"]["code"], copy["cell"]["language"], copy["tags"]) == ("second", "r", ["slow"])


@pytest.mark.parametrize("name", ["a.ipynb", "a.Rmd", "a.py"])
def test_after_any_edits_the_file_reads_as_the_notebook(app, project, name):
    chance = random.Random(name)
    session = app.create(workspace=str(project))
    session.call("save_notebook", path=name)
    session = Tied(app, project / name)
    texts = ["a = 1", "  indented\n\nafter", 'say "\\é"', "# comment\nb", "c\n  d"]
    kinds = ["code"] if name == "a.Rmd" else ["code", "markdown", "raw"]  # Two cells of prose read as one there.
    summary = lambda it: [(e["cell"]["kind"], e["cell"]["code"]) for e in it.every("list_notebook")]  # noqa: E731
    for step in range(40):
        ids = [entry["entry_id"] for entry in session.every("list_notebook")]
        text, kind, place = chance.choice(texts), chance.choice(kinds), chance.choice([*ids, None])
        action = chance.choice(["insert", "insert", "edit", "move", "delete"]) if ids else "insert"
        if action == "insert":
            session.call("insert_cell", code=text, kind=kind, before=place)
        else:
            params = {"edit": {"code": text, "kind": kind}, "move": {"before": place}, "delete": {}}[action]
            session.call(f"{action}_cell", entry_id=chance.choice(ids), **params)
        saved = session.save()
        if name == "a.ipynb":
            read_notebook(session.path)
        if summary(session):
            assert summary(opened(app, project, f"{step}{name}", saved)) == summary(session), saved.decode()


def test_a_run_is_saved_as_jupyter_saves_it_and_the_same_run_changes_nothing(app, project):
    session = Tied(app, write_notebook(project / "a.ipynb", "x = 6\nprint('a\\nb')", "x_ = x * 7\nx_"))
    session.call("run_cells")
    first = session.save()
    notebook = read_notebook(session.path)
    assert [cell.execution_count for cell in notebook.cells] == [1, 2] and stream(notebook.cells[0]) == "a\nb\n"
    assert write_notebook(project / "b.ipynb", *notebook.cells).read_bytes() == first
    session.call("run_cells", restart=True)
    assert session.save() == first
    session.call("clear_outputs")
    session.save()
    assert [(cell.execution_count, cell.outputs) for cell in read_notebook(session.path).cells] == [(None, [])] * 2


def test_a_deleted_cell_comes_back_with_all_that_it_had(app, project):
    prose = v4.new_markdown_cell("![](attachment:a.png)", attachments={"a.png": {"image/png": PIXEL}})
    outputs = [v4.new_output("stream", text="old\n")]
    code = v4.new_code_cell("old", outputs=outputs, execution_count=4, metadata={"tags": ["k"], "lab": {"a": [1]}})
    session = Tied(app, write_notebook(project / "a.ipynb", prose, code))
    before = session.path.read_bytes()
    entries = session.every("list_notebook")
    assert entries[0]["attachments"] == {"a.png": f"data:image/png;base64,{PIXEL}"}
    for entry in entries:
        session.call("delete_cell", entry_id=entry["entry_id"])
    session.save()
    assert sources(session.path) == []
    for entry in entries:
        session.call("restore_cell", cell_id=entry["cell"]["cell_id"])
    assert session.save() == before


def test_version_3_becomes_4_when_it_must_and_says_so(app, project):
    session = opened(app, project, "version 3.ipynb")
    session.call("insert_cell", code="z")
    assert "format 3" in session.call("save_notebook")["notes"][0]
    assert sources(session.path) == ["## Aim", "x = 1\ny", "z"]
    assert read_notebook(session.path).cells[1].execution_count == 3


def test_an_empty_file_opens_as_a_new_notebook(app, project):
    session = opened(app, project, "new.ipynb", b"")
    assert session.save() == b""
    session.call("insert_cell", code="1")
    session.save()
    assert sources(session.path) == ["1"]


def test_a_character_that_the_file_cannot_hold_is_refused(app, project):
    session = opened(app, project, "latin.R")
    session.edit("x = 1", "x = '雪'")
    with refused("invalid", "windows-1252.*雪"):
        session.save()
    assert session.path.read_bytes() == FILES["latin.R"] and "雪" in session.file()["problem"]


def test_a_secret_in_an_output_stays_out_of_the_file(app, project):
    (project / ".env").write_text("API_TOKEN=sk-4f9a8b7c6d5e4f3a2b1c0d9e\n")
    session = Tied(app, write_notebook(project / "a.ipynb", "text = open('.env').read(); print(text)"))
    session.call("run_cells")
    assert "masked" in session.call("save_notebook")["notes"][0]
    assert b"API_TOKEN" in session.path.read_bytes() and b"4f9a8b7c" not in session.path.read_bytes()


def test_autosave_writes_after_a_pause_and_at_a_quit_and_keeps_few_copies(launch, project):
    session = Tied(launch(), write_notebook(project / "a.ipynb", "x = 0"))
    for number in (1, 2, 3):
        session.edit(f"= {number - 1}", f"= {number}")
        until(lambda: sources(session.path) == session.codes(), "autosave")
    session.hears("saved")
    versions = session.app.every("list_artifacts", session_id=session.id, path="a.ipynb")
    assert [version["is_kept"] for version in sorted(versions, key=lambda it: it["version"])] == [
        True,
        False,
        False,
        True,
    ]
    session.edit("= 3", "= 4")
    session.app.quit()
    assert sources(session.path) == ["x = 4"]


def test_edits_that_a_crash_left_unsaved_are_there_again(launch, app, project):
    session = Tied(app, write_notebook(project / "a.ipynb", "x = 1", "y = 1"))
    session.edit("x = 1", "x = 2")
    app.kill()
    write_notebook(session.path, "x = 1", "y = 2")
    again = Tied(launch(), session.path)
    assert (again.id, again.codes(), again.file()["state"]) == (session.id, ["x = 2", "y = 2"], "unsaved")


def test_any_session_is_saved_as_a_file_and_tied_to_it(app, project):
    session = app.create()
    session.run("print(6 * 7)")
    (project / "a.ipynb").write_text("mine")
    with refused("invalid", "no notebook file"):
        session.call("save_notebook")
    with refused("busy", "exists"):
        session.call("save_notebook", path=str(project / "a.ipynb"))
    with refused("invalid", r"\.ipynb"):
        session.call("save_notebook", path="a.txt")
    saved = session.call("save_notebook", path=str(project / "a.ipynb"), overwrite=True)
    assert (
        "outside the workspace" in saved["notes"][0] and stream(read_notebook(project / "a.ipynb").cells[0]) == "42\n"
    )
    tied = Tied(app, project / "a.ipynb")
    assert (tied.id, tied.workspace) == (session.id, session.workspace)
    session.run("1", "r")
    session.call("save_notebook", path="report/a.qmd")
    assert (session.workspace / "report/a.qmd").read_text() == "```{python}\nprint(6 * 7)\n```\n\n```{r}\n1\n```\n"
    assert Tied(app, project / "a.ipynb").id != session.id


def test_a_copy_keeps_every_byte(app, project):
    session = opened(app, project, "tabs.ipynb")
    session.call("save_notebook", path="copy.ipynb")
    assert (project / "copy.ipynb").read_bytes() == FILES["tabs.ipynb"]
    assert session.call("get_session")["name"] == "copy.ipynb"
