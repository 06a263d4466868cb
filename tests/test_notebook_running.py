"""Running the cells of a notebook file: where, in which interpreter, which of them, and what stays out of the file."""

import json
import shutil
import subprocess
import sys
import venv
from pathlib import Path

import pytest
from nbformat import v4

from harness.client import refused, stream, until
from harness.fakes import fence
from harness.tied import Tied, sources, write_notebook

needs_r = pytest.mark.skipif(not shutil.which("Rscript"), reason="R is not installed")


@pytest.fixture
def project(tmp_path):
    (tmp_path / "project/notebooks").mkdir(parents=True)
    return tmp_path / "project"


def statuses(ran):
    return [cell["status"] for cell in ran["cells"]]


def test_cells_run_in_the_files_folder_today_and_tomorrow_and_in_a_replay(launch, project, tmp_path):
    (project / "data.txt").write_text("plate 7")
    (project / "notebooks/helper.py").write_text("def shout(text): return text.upper()")
    cells = "import helper\ntext = helper.shout(open('../data.txt').read())", "_ = open('out.txt', 'w').write(text)"
    path = write_notebook(project / "notebooks/a.ipynb", *cells)
    with refused("invalid", "not in"):
        Tied(launch(), path, workspace=str(tmp_path / "home"))
    session = Tied(launch(), path, workspace=str(project))
    assert statuses(session.call("run_cells")) == ["ok", "ok"]
    assert session.call("reproduce", path="notebooks/out.txt")["verdict"] == "identical"
    session.call("export_slice", path="notebooks/out.txt", to=str(tmp_path / "slice"))
    subprocess.run([sys.executable, "reproduce.py"], cwd=tmp_path / "slice", check=True)
    assert (tmp_path / "slice/notebooks/out.txt").read_text() == "PLATE 7"
    session.app.quit()
    again = Tied(launch(), path)
    assert (again.id, again.workspace) == (session.id, project)
    assert again.prints("print(helper.shout(text) == open('out.txt').read())") == "True"


def test_a_helper_module_still_works_tomorrow_when_one_of_its_classes_could_not_be_saved(launch, project):
    helper = "print('imported')\nclass Colours:\n    left = None\ndef pick():\n"
    helper += "    Colours.left = Colours.left or (name for name in ('red', 'blue'))\n    return next(Colours.left)\n"
    (project / "helper.py").write_text(helper)
    session = Tied(launch(), write_notebook(project / "a.ipynb", "import helper\nhelper.pick()"))
    session.call("run_cells")
    session.app.quit()
    again = Tied(launch(), session.path)
    assert again.prints("print(helper.pick())") == "red"
    assert "helper.Colours is as its file defines it" in again.call("kernel_status")["notice"]


@needs_r
def test_a_document_runs_as_knitr_would_and_gains_nothing(app, project):
    (project / "_quarto.yml").write_text("execute:\n  error: true\n")
    text = "```{r}\ncat(basename(getwd()))\nstop('allowed')\n```\n\n"
    text += "`r knitr::knit_exit()`\n\n```{r}\nunlink('a.qmd')\n```\n"
    (project / "notebooks/a.qmd").write_text(text)
    session = Tied(app, project / "notebooks/a.qmd", workspace=str(project))
    ran = session.call("run_cells")
    assert ran["is_complete"] and statuses(ran) == ["error", "ok", "skipped"] and stream(ran["cells"][0]) == "notebooks"
    assert session.save().decode() == text and len(session.codes()) == 3
    assert session.call("insert_cell", code="1")["cell"]["language"] == session.call("get_session")["language"] == "r"


def test_a_run_of_all_honours_jupyters_tags(app, project):
    tagged = lambda code, tag: v4.new_code_cell(code, metadata={"tags": [tag]})  # noqa: E731
    cells = tagged("1 / 0", "raises-exception"), tagged("x = 1", "skip-execution"), "y = 'x' in globals(); print(y)"
    session = Tied(app, write_notebook(project / "a.ipynb", *cells))
    ran = session.call("run_cells")
    assert ran["is_complete"] and statuses(ran) == ["error", "ok"] and stream(ran["cells"][1]) == "False\n"
    assert statuses(session.call("run_cells", entry_ids=[session.entry("x = 1")["entry_id"]])) == ["ok"]


def test_only_what_is_stale_runs_again(app, project):
    session = Tied(app, write_notebook(project / "a.ipynb", "a = 1", "other = 5", "b = a * 2", "c = b + 1; print(c)"))
    assert session.call("run_stale") == {"cells": [], "is_complete": True} and session.state() == "none"
    session.call("run_cells")
    session.edit("a = 1", "a = 10")
    ran = session.call("run_stale")["cells"]
    assert [cell["code"][0] for cell in ran] == ["a", "b", "c"] and stream(ran[-1]) == "21\n"
    assert session.call("run_stale")["cells"] == []


@pytest.mark.parametrize(
    ("cells", "edit"),
    [
        (["k = 2", "x = 10", "x = x * k", "seen = x"], ("k = 2", "k = 3")),
        (["k = 2", "x = 10", "seen = x * k", "x = 1000"], ("k = 2", "k = 3")),
        (["x = [1]", "same = x", "same.append(2)", "seen = list(x)"], ("append(2)", "append(3)")),
        (["x = 10", "x = x * 2", "seen = x"], ("x = x * 2", "seen = 0; y = x * 2")),
        (["x = 1", "seen = x + 1", "x = 5; seen = [seen, x]"], ("x + 1", "x + 2")),
    ],
)
def test_running_what_is_stale_ends_as_a_run_from_the_top_does(app, project, cells, edit):
    session = Tied(app, write_notebook(project / "a.ipynb", *map(v4.new_code_cell, ["slow = 1", *cells])))
    variables = lambda: stream(session.call("run_repl", code="print(x, seen)", scratch=True)["cell"])  # noqa: E731
    session.call("run_cells")
    session.edit(*edit)
    assert "slow = 1" not in [cell["code"] for cell in session.call("run_stale")["cells"]]
    assert session.every("list_stale") == []
    result = variables()
    session.call("run_cells", restart=True)
    assert result == variables() != ""


def test_an_edit_in_a_notebook_that_has_not_run_runs_with_what_it_needs(app, project):
    session = Tied(app, write_notebook(project / "a.ipynb", "import math", "other = 5", "a = 4", "b = math.sqrt(a)"))
    session.edit("sqrt", "exp")
    ran = session.call("run_stale")
    assert ran["is_complete"] and [cell["code"] for cell in ran["cells"]] == ["import math", "a = 4", "b = math.exp(a)"]


def test_a_saved_helper_makes_its_cells_stale_and_leaves_no_notice_in_the_file(app, project):
    (project / "helper.py").write_text("RATE = 1")
    cells = "import helper", "from helper import RATE", "other = 5", "a = helper.RATE * 2", "b = RATE + a; print(b)"
    session = Tied(app, write_notebook(project / "a.ipynb", *cells))
    session.call("run_cells")
    assert session.every("list_stale") == []
    ended = session.every("list_attempts")[-1]["finished_at"]
    until(
        lambda: (
            (project / "helper.py").write_text("RATE = 10")
            and (project / "helper.py").stat().st_mtime * 1000 > ended + 1
        ),
        "a later time",
    )
    assert [stale["names"] for stale in session.every("list_stale")] == [
        ["helper"],
        ["RATE"],
        ["helper"],
        ["RATE", "a"],
    ]
    ran = session.call("run_stale")["cells"]
    assert "Reloaded" in stream(ran[0], "stderr") and stream(ran[-1]) == "30\n" and len(ran) == 4
    assert session.every("list_stale") == [] and b"Reloaded" not in session.save()


def test_a_script_knows_its_own_file(app, project):
    (project / "notebooks/a.py").write_text("# %%\nprint(__file__)\n")
    session = Tied(app, project / "notebooks/a.py", workspace=str(project))
    assert stream(session.call("run_cells")["cells"][0]) == f"{session.path}\n"


def test_the_agents_cells_and_scratch_lines_enter_the_file_only_when_kept(app, model, project, tmp_path):
    session = Tied(app, write_notebook(project / "notebooks/a.ipynb", "x = 6"), workspace=str(project))
    session.call("run_cells")
    model.says(fence("print(x * 7)"), "It is 42.")
    session.ask("Multiply it")
    assert 'Cells run in \\"notebooks\\"' in json.dumps(model.requests[0])
    session.call("run_repl", code="tried = 1", scratch=True)
    session.save()
    assert sources(session.path) == session.codes() == ["x = 6"]

    session.call("export_report", path=str(tmp_path / "report.md"))
    report = (tmp_path / "report.md").read_text()
    assert "print(x * 7)" in report and "tried" not in report and "out of date" not in report
    session.call("export_session", path=str(tmp_path / "a.assay"))
    copy = app.call("import_session", path=str(tmp_path / "a.assay"))
    assert copy["notebook_path"] is None
    assert "print(x * 7)" in [cell["code"] for cell in app.every("list_cells", session_id=copy["session_id"])]

    session.call("keep_cell", cell_id=session.events("cell_queued")[0]["cell"]["cell_id"])
    assert b'"42\\n"' in session.save() and sources(session.path) == ["x = 6", "print(x * 7)"]


@pytest.mark.skipif(sys.platform == "win32", reason="the environment has another layout")
def test_a_kernelspec_picks_only_the_interpreter(launch, project, tmp_path):
    venv.create(project / "lab")
    spec = {"argv": [str(project / "lab/bin/python"), "-c", "raise SystemExit"], "env": {"FROM_SPEC": "1"}}
    (tmp_path / "jupyter/kernels/lab").mkdir(parents=True)
    (tmp_path / "jupyter/kernels/lab/kernel.json").write_text(json.dumps(spec))
    app = launch(JUPYTER_PATH=str(tmp_path / "jupyter"))
    for name, prefix in [("lab", project / "lab"), ("absent", Path(sys.prefix))]:
        path = write_notebook(project / f"{name}.ipynb", kernelspec={"name": name, "display_name": name})
        assert (
            Tied(app, path).prints("import os, sys; print(sys.prefix, 'FROM_SPEC' in os.environ)") == f"{prefix} False"
        )


def test_a_session_that_starts_with_a_cell_gets_a_readable_name(app):
    session = app.open(app.call("create_session")["session_id"])
    session.run("import math\nradius = 2")
    assert session.call("get_session")["opening"] == "Python notebook: radius"
