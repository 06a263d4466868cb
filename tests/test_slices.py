"""Which cells a slice holds, and which of them are blamed for a difference."""

import json
import shutil
import sys
from pathlib import Path

import pytest

CASES = json.loads(Path(__file__).with_name("slice_state_cases.json").read_text("utf-8"))
needs_r = pytest.mark.skipif(not shutil.which("Rscript"), reason="R is not installed")
SAVE = "with open('out.csv', 'w') as f: f.write(str(x))"


def run_all(session, *cells, language="python"):
    return [session.run(code, language)["cell_id"] for code in cells]


def positions(ids, found):
    return [ids.index(cell_id) for cell_id in found["cell_ids"]]


@pytest.mark.parametrize(
    "case", [pytest.param(it, id=it["name"], marks=[needs_r] if it["language"] == "r" else []) for it in CASES]
)
def test_a_slice_holds_just_the_needed_cells(session, case):
    session.put(case["files"])
    ids = run_all(session, *case["cells"], language=case["language"])
    assert positions(ids, session.call("get_slice", path=case["artifact"])) == case["must_run"]
    found = session.call("reproduce", path=case["artifact"])
    assert (found["verdict"], positions(ids, found)) == ("identical", case["must_run"])


@pytest.mark.skipif(sys.platform != "linux", reason="needs a sandbox")
def test_a_wider_replay_is_cut_down_and_remembered(session):
    cells = ["x = 1", "a = 1", "vars()['y'] = 2", "b = a", "print(x)", "vars()['x'] = 7", "c = b", "x = x, y", SAVE]
    ids = run_all(session, *cells)
    found = session.call("reproduce", path="out.csv")
    assert (found["verdict"], positions(ids, found)) == ("identical", [0, 2, 5, 7, 8])
    assert session.call("get_slice", path="out.csv")["cell_ids"] == found["cell_ids"]


def test_only_the_slice_is_blamed_for_a_difference(session):
    unrelated = "import random, time\nnoise = random.random()\nstamp = time.time()"
    timed = "began = time.time()\nx = __import__('os').getcwd()\nprint(time.time() - began)"
    run_all(session, unrelated, timed, SAVE)
    found = session.call("reproduce", path="out.csv")
    assert found["verdict"] == "differs" and len(found["notes"]) == 1 and "unknown" in found["notes"][0]


def test_a_cause_is_followed_through_a_file_and_a_function(session):
    draw = "import random\ndef draw():\n    return random.random()"
    run_all(session, draw, "open('mid.txt', 'w').write(str(draw()))", "x = open('mid.txt').read()", SAVE)
    assert "cell 1: return random.random()" in session.call("reproduce", path="out.csv")["notes"][0]


@pytest.mark.parametrize("env", [{}, {"ASSAY_SANDBOX": "none"}], ids=["sandbox", "no sandbox"])
def test_a_verdict_names_inputs_from_outside_the_workspace(user_home, launch, env):
    for name in ("used.txt", "unrelated.txt"):
        (user_home / name).write_text("1")
    session = launch(**env).create()
    session.app.allow = True
    read = f"open({str(user_home.parent)!r} + '/{user_home.name}/' + %r).read()"
    run_all(session, "y = " + read % "unrelated.txt", "x = " + read % "used.txt", SAVE)
    for verdict in ("identical", "differs"):
        found = session.call("reproduce", path="out.csv")
        notes = " ".join(found["notes"])
        assert found["verdict"] == verdict and "used.txt" in notes and "unrelated" not in notes
        (user_home / "used.txt").write_text("2")


UNIQUE = "import datetime, gzip, io, random, tarfile, uuid\nmoment = random.randrange(10**9)\n"
PAGE = "open('out', 'w').write(f'<html><div id=\"{one}\"></div><script>plot(\"{one}\", [%s])</script>%s</html>')"
TAR = (
    "with tarfile.open('out', 'w:gz') as tar:\n    member = tarfile.TarInfo('a.txt')\n"
    "    member.mtime, member.size = moment + 0.5, 1\n    tar.addfile(member, io.BytesIO(%s))"
)
FIGURE = "import matplotlib.pyplot as plt\nplt.rc('svg', fonttype='none')\nplt.title(%s)\nplt.savefig('out', format=%r)"
FORMATS = {
    "plotly": (
        "import plotly.graph_objects as go\ngo.Figure(go.Bar(y=[1])).write_html('out', include_plotlyjs='cdn')",
        True,
    ),
    "page": ("one = uuid.uuid4()\n" + PAGE % ("1", ""), True),
    "id in a page's text": ("one = uuid.uuid4()\n" + PAGE % ("1", "<p>{one}</p>"), False),
    "id in a chart's data": ("one = uuid.uuid4()\n" + PAGE % ('"{uuid.uuid4()}"', ""), False),
    "id in a table": ("open('out', 'w').write(f'id\\n{uuid.uuid4()}\\n')", False),
    "eps": ("import os\nos.environ['SOURCE_DATE_EPOCH'] = str(moment)\n" + FIGURE % ("'a'", "eps"), True),
    "date in a figure": (FIGURE % ("f'{datetime.datetime.fromtimestamp(moment)}'", "svg"), False),
    "tar": (TAR % "b'1'", True),
    "data in a tar": (TAR.replace("0.5, 1", "0.5, 16") % "uuid.uuid4().bytes", False),
    "stata": (
        "import pandas\npandas.DataFrame([1]).to_stata('out', time_stamp=datetime.datetime.fromtimestamp(moment))",
        True,
    ),
    "matlab": (
        "import scipy.io, time\ntime.asctime = lambda: str(moment)\nscipy.io.savemat('out', {'a': 1}, False)",
        True,
    ),
}


@pytest.mark.parametrize("name", FORMATS)
def test_only_a_formats_own_stamps_are_no_difference(session, name):
    code, is_same = FORMATS[name]
    session.prints(UNIQUE + code)
    assert session.call("reproduce", path="out")["verdict"] == ("identical" if is_same else "differs")
