"""Exported scripts: what they hold, and the check that runs them."""

import os
import shutil
import subprocess
import sys

import pytest

from harness.client import PATIENCE_S

SAVE = "with open('out.csv', 'w') as f: f.write(str(x))"
needs_r = pytest.mark.skipif(not shutil.which("Rscript"), reason="R is not installed")
needs_shell = pytest.mark.skipif(sys.platform == "win32", reason="needs a POSIX shell")


def run_all(session, *cells, language="python"):
    for code in cells:
        session.prints(code, language)


def export(session, folder, path="out.csv"):
    """Exports a script, runs it, and returns all the text that the folder held before that."""
    notes = session.call("export_slice", path=path, to=str(folder))["notes"]
    assert "gave the same file" in notes[0], notes
    text = " ".join(f"{file.name} {file.read_text()}" for file in folder.rglob("*") if file.is_file())
    command = [sys.executable, "reproduce.py"] if (folder / "reproduce.py").exists() else ["Rscript", "reproduce.R"]
    subprocess.run(command, cwd=folder, check=True, timeout=PATIENCE_S, env={**os.environ, "PYTHONHASHSEED": "77"})
    assert (folder / path).read_bytes() == (session.workspace / path).read_bytes()
    return text


def test_a_script_holds_no_file_that_it_only_deletes_or_names(session, tmp_path):
    session.put({"gone.txt": "First Person", "named.txt": "Second Person", "in.txt": "1"})
    run_all(session, "import os\nos.remove('gone.txt')\nprint('named.txt')\nx = open('in.txt').read()", SAVE)
    assert "Person" not in export(session, tmp_path / "script")


def test_a_wider_script_holds_only_what_was_missing(session, tmp_path):
    session.put({"private.txt": "Made-up Person", "data/1.txt": "", "data/2.txt": ""})
    run_all(session, "names = open('private.txt').read()", "vars()['n'] = 10", "unrelated = 1")
    run_all(session, "import os\nx = n + len(os.listdir('data'))", SAVE)
    text = export(session, tmp_path / "script")
    assert "private" not in text and "unrelated" not in text


def test_a_deleted_cell_is_there_only_if_it_is_needed(session, tmp_path):
    run_all(session, "x = [2, 1]", "x.reverse()  # needed", "x.extend([])  # Made-up Person", SAVE)
    run_all(session, "import os\nos.chdir('.')  # Made-up Person", "x.append(3)  # needed", SAVE)
    for entry in session.every("list_notebook"):
        if "#" in entry["cell"]["code"]:
            session.call("delete_cell", entry_id=entry["entry_id"])
    listed = session.call("check_slice", path="out.csv")
    assert [cell["first_line"] for cell in listed["cells"] if not cell["is_in_notebook"]] == [
        "x.reverse()  # needed",
        "x.append(3)  # needed",
    ]
    assert "Person" not in export(session, tmp_path / "script")


def test_the_list_is_what_is_then_written_without_another_run(session, tmp_path):
    session.put({"data/in.txt": "1"})
    run_all(session, "x = open('data/in.txt').read()", SAVE)
    listed = session.call("check_slice", path="out.csv")
    runs = len(session.events("reproduce_progress"))
    session.call("export_slice", path="out.csv", to=str(tmp_path / "script"))
    files = [file for file in (tmp_path / "script").rglob("*") if file.is_file()]
    written = {file.relative_to(tmp_path / "script").as_posix(): file.stat().st_size for file in files}
    assert {file["path"]: file["size"] for file in listed["files"]} == written and "data/in.txt" in written
    assert listed["verdict"] == "identical" and len(session.events("reproduce_progress")) == runs


@pytest.mark.parametrize(
    ("code", "words"),
    [
        ("x = get_ipython().execution_count", ["FAILED", "get_ipython"]),
        ("import random\nx = random.random()", ["DIFFERENT", "seed"]),
    ],
)
def test_a_script_that_does_not_give_the_file_says_so(session, tmp_path, code, words):
    run_all(session, code, SAVE)
    notes = " ".join(session.call("export_slice", path="out.csv", to=str(tmp_path / "script"))["notes"])
    readme = (tmp_path / "script/README.md").read_text()
    assert all(word in notes and word in readme for word in words), notes


def test_the_check_asks_as_a_replay_does(launch, tmp_path):
    session, runs = launch(ASSAY_SANDBOX="none").create(), tmp_path / "runs.txt"
    run_all(session, f"open({str(runs)!r}, 'a').write('run')\nx = 1", SAVE)
    session.app.allow_unsandboxed = False
    notes = session.call("export_slice", path="out.csv", to=str(tmp_path / "script"))["notes"]
    assert "not allowed to run" in notes[0] and runs.read_text() == "run"


@pytest.mark.skipif(sys.platform != "linux", reason="needs a sandbox")
def test_the_check_runs_in_the_sandbox(user_home, launch, tmp_path):
    session, runs = launch().create(workspace=str(user_home)), user_home / "runs.txt"
    hidden_path = f"{str(user_home.parent)!r} + '/{user_home.name}/runs.txt'"
    run_all(
        session,
        f"import contextlib\nwith contextlib.suppress(OSError): open({hidden_path}, 'a').write('run')\nx = 1",
        SAVE,
    )
    session.call("export_slice", path="out.csv", to=str(tmp_path / "script"))
    assert runs.read_text() == "run"


NOTEBOOKS = {
    "shell": ["n = 2\n!echo {n} $n > mid.txt", "%env UNIT=kg", "x = !cat mid.txt; echo $$UNIT"],
    "cell magics": [
        "%%writefile lab.py\nn = 4",
        "%%bash\necho 5 > mid.txt",
        "%%time\n%run lab.py\nx = n, open('mid.txt').read()",
    ],
    "magic in a string": ["x = '''\n%d items\n!important\n'''"],
    "future": ["n = 1", "from __future__ import annotations\ndef f(a: Unknown): return a\nx = f(n)"],
    "await": ["import asyncio\nx = await asyncio.sleep(0, 3)"],
    "set order": ["x = {f'gene{n}' for n in range(40)}"],
    "figures": ["import matplotlib.pyplot as plt\nplt.plot([1])\nn = 1", "plt.plot([n])\nx = len(plt.gca().lines)"],
}


@needs_shell
@pytest.mark.parametrize("name", NOTEBOOKS)
def test_a_script_does_what_the_notebook_did(session, tmp_path, name):
    run_all(session, *NOTEBOOKS[name], SAVE)
    export(session, tmp_path / "script")


@pytest.mark.parametrize(
    ("language", "code"),
    [
        ("python", "import os\nos.mkdir('sub')\nos.chdir('sub')\nopen('%s', 'w').write('1')"),
        pytest.param("r", "dir.create('sub')\nsetwd('sub')\nwriteLines('1', '%s')", marks=needs_r),
    ],
)
def test_a_full_path_stays_right_after_a_change_of_folder(session, tmp_path, language, code):
    run_all(session, code % (session.workspace / "out.csv").as_posix(), language=language)
    assert str(session.workspace) not in export(session, tmp_path / "script")


def test_a_folder_that_the_session_has_left_is_still_rewritten(app, tmp_path):
    for name in ("first", "second"):
        (tmp_path / name).mkdir()
    session = app.create(workspace=str(tmp_path / "first"))
    run_all(session, f"open({(tmp_path / 'first/out.csv').as_posix()!r}, 'w').write('1')")
    session.call("set_workspace", path=str(tmp_path / "second"))
    session.call("export_slice", path="out.csv", version=1, to=str(tmp_path / "script"))
    assert "open('./out.csv'" in (tmp_path / "script/reproduce.py").read_text()


def test_a_script_follows_renames(session, tmp_path):
    run_all(session, "open('a.txt', 'w').write('1')")
    session.call("rename_file", path="a.txt", to="b.txt")
    run_all(session, "open('c.txt', 'w').write(open('b.txt').read() * 2)")
    session.call("rename_file", path="c.txt", to="out.csv")
    export(session, tmp_path / "script")


def test_a_script_holds_no_secret(session, tmp_path):
    secret = "q7Lw2ZpX9vRt4KbN8sYd"
    session.put({".env": f"LAB_TOKEN={secret}\n"})
    run_all(session, f"x = len(open('.env').read()) + len({secret!r})", SAVE)
    listed = session.call("check_slice", path="out.csv")
    notes = session.call("export_slice", path="out.csv", to=str(tmp_path / "script"))["notes"]
    assert listed["verdict"] == "identical" and ".env" not in [file["path"] for file in listed["files"]]
    assert not any(secret in file.read_text() for file in (tmp_path / "script").iterdir())
    assert "their own" in notes[-1] and "their own" in (tmp_path / "script/README.md").read_text()
