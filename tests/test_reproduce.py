"""Reproducing a file from the cells that it needs, and exporting those cells."""

import json
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from harness.client import BINARY, PATIENCE_S, Session, app_environment, refused, until
from harness.fakes import Raw, call, fence

CASES = json.loads(Path(__file__).with_name("slice_cases.json").read_text("utf-8"))
needs_r = pytest.mark.skipif(not shutil.which("Rscript"), reason="R is not installed")
SAVE = "with open('out.csv', 'w') as f: f.write(str(x))"


def run_all(session, *cells, language="python"):
    steps = [cell if isinstance(cell, dict) else {"code": cell, "language": language} for cell in cells]
    return [session.run(step["code"], step["language"])["cell_id"] for step in steps]


def in_r(code):
    return {"code": code, "language": "r"}


def replayed(session, ids, path="out.csv", **params):
    found = session.call("reproduce", path=path, **params)
    return found["verdict"], [ids.index(cell_id) for cell_id in found["cell_ids"]]


def run_export(session, folder, *command):
    session.call("export_slice", path="out.csv", to=str(folder))
    assert not (folder / "out.csv").exists()
    for _ in range(2):
        subprocess.run(command, cwd=folder, check=True, timeout=PATIENCE_S)
        assert (folder / "out.csv").read_bytes() == (session.workspace / "out.csv").read_bytes()


@pytest.mark.parametrize(
    "case", [pytest.param(it, id=it["name"], marks=[needs_r] if it["language"] == "r" else []) for it in CASES]
)
def test_only_the_needed_cells_are_replayed(session, case):
    session.put(case["files"])
    ids = run_all(session, *case["cells"], language=case["language"])
    first = [ids.index(cell_id) for cell_id in session.call("get_slice", path=case["artifact"])["cell_ids"]]
    assert first == case["must_run"]
    verdict, cells = replayed(session, ids, case["artifact"])
    assert verdict == case["verdict"]
    assert cells == first if verdict == "identical" else set(cells) >= set(first)


def test_the_session_is_not_touched_and_the_verdict_is_kept(launch, home):
    session = launch().create()
    run_all(session, "import time\nx = time.time()", f"open({str(session.workspace / 'out.csv')!r}, 'w').write(str(x))")
    before = (session.workspace / "out.csv").read_text(), session.every("list_cells")
    found = session.call("reproduce", path="out.csv")
    assert found["verdict"] == "differs" and "clock" in found["notes"][0] and f"-{before[0]}" in found["diff"]
    assert ((session.workspace / "out.csv").read_text(), session.every("list_cells")) == before
    assert session.prints("print(x)") == before[0]
    assert not list((home / "replays").iterdir())
    assert [event["done_cells"] for event in session.events("reproduce_progress")] == [0, 1, 2]
    session.app.quit()
    assert launch().open(session.id).every("list_reproductions") == [found]


def test_a_hidden_change_widens_the_replay(session):
    ids = run_all(session, "x = [1]", "other = 2", "getattr(x, 'append')(2)", SAVE)
    assert replayed(session, ids) == ("identical", [0, 2, 3])
    ids += run_all(session, "vars()['x'] = 7", SAVE)
    assert replayed(session, ids) == ("identical", [0, 4, 5])


def test_inputs_are_as_they_were_and_a_restart_starts_a_new_chain(session):
    session.put({"data/in.txt": "old"})
    ids = run_all(session, "y = 1", "open('mid.txt', 'w').write(open('data/in.txt').read() * y)")
    session.call("restart_kernel")
    session.put({"data/in.txt": "new"})
    reads = "x = open('mid.txt').read(), open('data/in.txt').read(), 'y' in dir()"
    ids += run_all(session, reads, SAVE, "open('out.csv', 'a').write('more')")
    assert replayed(session, ids, version=1) == ("identical", [0, 1, 2, 3])
    assert replayed(session, ids) == ("identical", [0, 1, 2, 3, 4])
    with refused("invalid", "No cell wrote"):
        session.call("reproduce", path="data/in.txt")


@pytest.mark.parametrize(
    ("value", "verdict", "words"),
    [("0.5 + random.random() * 1e-11", "close", "tolerance"), ("random.random()", "differs", "unseeded")],
)
def test_a_difference_is_explained(session, value, verdict, words):
    run_all(session, f"import random\nx = {value}", SAVE)
    found = session.call("reproduce", path="out.csv")
    assert found["verdict"] == verdict and words in found["notes"][0]


def test_sleep_keeps_a_chain_and_undo_rewinds_it(session, model):
    ids = run_all(session, "x = [1]")
    session.call("sleep_kernel")
    model.says(fence("x.append(2)"), "Done.")
    session.ask("Add one")
    session.call("undo_turn")
    ids += run_all(session, "x.append(3)", SAVE)
    assert (session.workspace / "out.csv").read_text() == "[1, 3]"
    assert replayed(session, ids) == ("identical", [0, 1, 2])


@pytest.mark.skipif(sys.platform != "linux", reason="needs a sandbox")
def test_a_large_input_is_linked_and_the_rest_of_the_workspace_is_hidden(launch, user_home):
    (user_home / "big.txt").write_text("7" * 100)
    (user_home / "other.txt").write_text("7")
    session = launch(ASSAY_KEEP_FILE_BYTES="50").create(workspace=str(user_home))
    ids = run_all(session, "x = len(open('big.txt').read())", SAVE)
    assert replayed(session, ids) == ("identical", [0, 1])
    run_all(session, f"x = open({str(user_home.parent)!r} + '/{user_home.name}/other.txt').read()", SAVE)
    assert session.call("reproduce", path="out.csv")["verdict"] == "failed"


@needs_r
def test_an_export_in_r_needs_no_python(session, model, tmp_path):
    model.says("grams")
    cells = "unit <- host$llm('Unit?'); stop('halfway')", "writeLines(unit, 'out.csv')"
    ids = run_all(session, *cells, language="r")
    assert replayed(session, ids) == ("identical", [0, 1])
    run_export(session, tmp_path / "slice", "Rscript", "reproduce.R")


@needs_r
@pytest.mark.skipif(sys.platform == "win32", reason="needs a shell script")
def test_r_is_replayed_through_the_program_that_first_started_it(launch, tmp_path):
    rscript = tmp_path / "lab/bin/Rscript"
    rscript.parent.mkdir(parents=True)
    rscript.write_text(f'#!/bin/sh\nLAB=ours exec "{shutil.which("Rscript")}" "$@"\n')
    rscript.chmod(0o755)
    session = launch(ASSAY_RSCRIPT=str(rscript)).create()
    ids = run_all(session, "writeLines(Sys.getenv('LAB'), 'out.csv')", language="r")
    assert (session.workspace / "out.csv").read_text() == "ours\n"
    assert replayed(session, ids) == ("identical", [0])


def test_a_failure_names_its_cause(session):
    session.app.inputs.append("a")
    run_all(session, "x = input()", SAVE)
    found = session.call("reproduce", path="out.csv")
    assert found["verdict"] == "failed" and "not recorded" in found["notes"][0]


STAMPED = {
    "plot.pdf": "fig.savefig('plot.pdf', metadata={'CreationDate': moment})",
    "plot.svg": "fig.savefig('plot.svg')",
    "plot.png": "fig.savefig('plot.png', metadata={'Creation Time': str(moment)})",
    "rows.gz": "open('rows.gz', 'wb').write(gzip.compress(b'1,2', mtime=random.randrange(2**31)))",
    "book.xlsx": "with zipfile.ZipFile('book.xlsx', 'w') as z:\n"
    "    z.writestr('docProps/core.xml', f'<dcterms:created>{moment}</dcterms:created>')",
}


@pytest.mark.parametrize("path", STAMPED)
def test_a_timestamp_is_no_difference(session, path):
    moment = "import datetime, gzip, random, zipfile\nmoment = datetime.datetime.fromtimestamp(random.random() * 1e9)"
    figure = "import matplotlib.pyplot as plt\nfig, ax = plt.subplots()"
    run_all(session, moment, *([figure, "ax.plot([1, 3], 'o-')"] if "plot" in path else []), STAMPED[path])
    found = session.call("reproduce", path=path)
    assert found["verdict"] == "identical" and "timestamps" in found["notes"][0]


def test_host_is_answered_from_the_ledger_here_and_in_an_export(session, model, tmp_path):
    model.says(call("write_file", path="unit.txt", content="g"), "Done.", "grams")
    session.ask("Note the unit")
    code = "host.write_file('out.csv', x + open('unit.txt').read())\nhost.edit_file('out.csv', new='kilo', old='gram')"
    ids = run_all(session, "x = host.llm('Unit?')\n1 / 0", code)
    asked = len(model.requests)
    assert replayed(session, ids) == ("identical", [0, 1])
    run_export(session, tmp_path / "slice", sys.executable, "reproduce.py")
    assert len(model.requests) == asked
    assert "pytest==" in (tmp_path / "slice/requirements.txt").read_text()
    with refused("invalid", "new or empty"):
        session.call("export_slice", path="out.csv", to=str(tmp_path / "slice"))


@needs_r
def test_an_export_takes_turns_between_languages(session, tmp_path):
    session.put({"in.txt": "2\n"})
    run_all(session, "n = int(open('in.txt').read())\nopen('a.txt', 'w').write(f'{n}\\n')", in_r("a <- scan('a.txt')"))
    session.put({"in.txt": "5\n"})
    run_all(
        session,
        "open('b.txt', 'w').write(f\"{n + int(open('in.txt').read())}\\n\")",
        in_r("writeLines(format(a * scan('b.txt')), 'out.csv')"),
    )
    run_export(session, tmp_path / "slice", sys.executable, "reproduce.py")
    assert (tmp_path / "slice/out.csv").read_text() == "14\n"


def test_a_replay_can_be_cancelled(session, home):
    waits = "import os, time\nwhile 'replay-' in os.getcwd(): open('waiting', 'w').close(); time.sleep(0.05)\nx = 1"
    run_all(session, waits, SAVE)
    reply = session.send("reproduce", path="out.csv")
    until(lambda: list(home.glob("replays/*/workspace/waiting")), "the replay")
    with refused("busy"):
        session.call("reproduce", path="out.csv")
    session.call("cancel_reproduce")
    with refused("unavailable", "cancelled"):
        reply.result(PATIENCE_S)
    assert not list((home / "replays").iterdir()) and not session.every("list_reproductions")


@pytest.mark.parametrize(
    ("kind", "env"), [("replay", {"ASSAY_LONG_REPLAY_MS": "1"}), ("unsandboxed", {"ASSAY_SANDBOX": "none"})]
)
def test_it_asks_first(launch, kind, env):
    session = launch(**env).create()
    ids = run_all(session, "import time\ntime.sleep(0.01)\nx = 1", SAVE)
    session.app.allow = session.app.allow_unsandboxed = False
    with refused("denied"):
        session.call("reproduce", path="out.csv")
    assert session.events("await_permission")[0]["kind"] == kind and not session.events("reproduce_progress")
    session.app.allow = session.app.allow_unsandboxed = True
    assert replayed(session, ids) == ("identical", [0, 1])


def test_a_package_is_replayed_but_its_verdicts_are_not_taken(session, app, tmp_path):
    run_all(session, "x = 1", SAVE)
    session.call("reproduce", path="out.csv")
    package = session.call("export_session", path=str(tmp_path / "study"))["path"]
    theirs = app.open(app.call("import_session", path=package)["session_id"])
    assert not theirs.every("list_reproductions")
    assert theirs.call("reproduce", path="out.csv")["verdict"] == "identical"


@pytest.mark.skipif(sys.platform != "linux", reason="needs a sandbox")
def test_only_granted_hosts_are_reached(session, app, site):
    site.replies = [Raw(b"fixed")]
    app.allow = True
    session.prints(f"import urllib.request\nx = urllib.request.urlopen({site.url!r}, b'{{}}').status\n{SAVE}")
    found = session.call("reproduce", path="out.csv")
    assert found["verdict"] == "failed" and "kept from the network" in found["notes"][-1] and len(site.paths) == 1
    app.call("add_grant", kind="network", target=site.url)
    found = session.call("reproduce", path="out.csv")
    assert found["verdict"] == "identical" and "used the network" in found["notes"][-1]


@pytest.mark.skipif(sys.platform != "linux", reason="needs a sandbox")
def test_the_command_line_finds_the_session(session, home):
    run_all(session, "x = 1", SAVE, "import time\nopen('now.txt', 'w').write(str(time.time_ns()))")

    def assay(file):
        command, env = [BINARY, "reproduce", file], app_environment(home)
        done = subprocess.run(command, cwd=session.workspace, env=env, capture_output=True, timeout=PATIENCE_S)
        return done.returncode, done.stdout.split()[:1]

    assert [assay(file) for file in ("out.csv", "now.txt", "none")] == [(0, [b"identical"]), (1, [b"differs"]), (1, [])]


@needs_r
def test_the_date_in_a_pdf_from_r_is_no_difference(session):
    run_all(session, "Sys.sleep(1.1); pdf('plot.pdf'); plot(1:3); dev.off()", language="r")
    found = session.call("reproduce", path="plot.pdf")
    assert found["verdict"] == "identical" and "timestamps" in found["notes"][0]


@pytest.mark.parametrize("how", ["fork", "orphan", "move"])
def test_a_former_workspace_is_not_written_to(session, tmp_path, how):
    first = session.workspace
    ids = run_all(session, f"with open({(first / 'out.csv').as_posix()!r}, 'w') as f: f.write('1')")
    if how == "move":
        shutil.copytree(first, tmp_path / "moved")
        session.call("set_workspace", path=str(tmp_path / "moved"))
        later = session
    else:
        later = Session(session.app, session.call("fork_session"))
    if how == "orphan":
        session.call("delete_session")
    found = later.call("reproduce", path="out.csv", version=1)
    assert (found["verdict"], len(found["cell_ids"])) == ("identical", len(ids))
    later.call("export_slice", path="out.csv", version=1, to=str(tmp_path / "slice"))
    assert "open('./out.csv', 'w')" in (tmp_path / "slice" / "reproduce.py").read_text()
    package = later.call("export_session", path=str(tmp_path / "s.assay"))["path"]
    copy = Session(later.app, later.app.call("import_session", path=package))
    assert "open('./out.csv', 'w')" in copy.every("list_cells")[0]["code"]


def test_a_full_path_in_a_package_stays_right_after_a_change_of_folder(session, app, tmp_path):
    path = (session.workspace / "out.csv").as_posix()
    run_all(session, f"import os\nos.makedirs('sub', exist_ok=True)\nos.chdir('sub')\nopen({path!r}, 'w').write('1')")
    package = session.call("export_session", path=str(tmp_path / "s.assay"))["path"]
    theirs = Session(app, app.call("import_session", path=package))
    (theirs.workspace / "out.csv").unlink()
    theirs.call("run_cells")
    assert (theirs.workspace / "out.csv").read_text() == "1"


def test_a_host_call_may_name_a_file_by_its_full_path(session):
    session.put({"in.txt": "1"})
    read = "import os\nx = host.read_file(os.path.abspath('in.txt'))\n"
    ids = run_all(session, read + "host.write_file(os.path.abspath('copy.txt'), x)\n" + SAVE)
    assert replayed(session, ids) == ("identical", [0])
