"""The notebook that the user arranges, over a history that only grows."""

import base64
import os
import venv
import xml.etree.ElementTree as xml

from harness.client import PATIENCE_S, WAITS, Session, refused, stream
from harness.fakes import fence


def insert(session, *codes):
    return [session.call("insert_cell", code=code)["entry_id"] for code in codes]


def codes(session):
    return [entry["cell"]["code"] for entry in session.every("list_notebook")]


def shown(cells, media_type):
    return [one["data"][media_type] for cell in cells for one in cell["outputs"] if media_type in one.get("data", {})]


def test_arranging_runs_nothing_and_survives_a_kill(launch):
    session = launch().create()
    a, b, c = insert(session, "a", "b", "c")
    session.call("insert_cell", code="# Aim", kind="markdown", before=a)
    session.call("move_cell", entry_id=c, before=a)
    session.call("move_cell", entry_id=a)
    session.call("edit_cell", entry_id=c, code="c2")
    session.call("delete_cell", entry_id=b)
    assert session.state() == "none" and session.every("list_attempts") == []
    session.app.discard()
    assert codes(launch().open(session.id)) == ["# Aim", "c2", "a"]


def test_there_is_always_room_between_two_cells(session):
    _, last = insert(session, "first", "last")
    for number in range(80):
        session.call("insert_cell", code=str(number), before=last)
    assert codes(session) == ["first", *map(str, range(80)), "last"]


def test_an_edit_or_a_second_run_is_a_new_cell_and_the_old_one_stays(session):
    first = session.run("print('one')")
    entry_id = session.every("list_notebook")[0]["entry_id"]
    assert session.call("edit_cell", entry_id=entry_id, code=first["code"])["cell"] == first
    (second,) = session.call("run_cells")["cells"]
    edited = session.call("edit_cell", entry_id=entry_id, code="print('two')")["cell"]
    assert (second["replaces"], edited["replaces"]) == (first["cell_id"], second["cell_id"])
    assert (edited["status"], edited["outputs"]) == (None, [])
    session.call("delete_cell", entry_id=entry_id)
    assert codes(session) == [] and session.every("list_cells")[:2] == [first, second]


def test_a_run_of_cells_stops_at_the_first_failure(session):
    insert(session, "x = 1", "1 / 0", "x = 2")
    assert [cell["status"] for cell in session.call("run_cells")["cells"]] == ["ok", "error", "skipped"]
    assert session.prints("print(x)") == "1"


def test_a_run_goes_past_the_agents_mistake_until_the_user_edits_it(session, model):
    model.says(fence("n = 3\nn.nothing"), fence("print(n)"), "It is 3.")
    session.ask("How many?")
    for _ in range(2):
        mistake, correction = session.call("run_cells", restart=True)["cells"]
        assert (mistake["status"], stream(correction).strip()) == ("error", "3")
    session.call("edit_cell", entry_id=session.every("list_notebook")[0]["entry_id"], code="n.neither")
    assert [cell["status"] for cell in session.call("run_cells")["cells"]] == ["error", "skipped"]


def test_an_interrupt_skips_the_rest_of_a_run(session):
    insert(session, WAITS, "x = 2")
    reply = session.send("run_cells")
    session.printed_live("waiting")
    running, queued = session.every("list_notebook")
    assert (running["activity"], queued["activity"]) == ("running", "queued")
    assert "waiting" in stream(session.call("get_cell", cell_id=running["cell"]["cell_id"]))
    session.call("interrupt")
    assert [cell["status"] for cell in reply.result(PATIENCE_S)["cells"]] == ["interrupted", "skipped"]
    assert {entry["activity"] for entry in session.every("list_notebook")} == {"idle"}


def test_an_idle_interrupt_harms_nothing(session):
    session.call("interrupt")
    assert session.state() == "none"
    done = session.run("x = 1")
    session.call("interrupt")
    session.call("interrupt", cell_id=done["cell_id"])
    assert session.prints("print(x)") == "1"


def test_a_run_can_start_from_a_fresh_kernel(session):
    session.run("stale = 1")
    entries = insert(session, "print('stale' in globals())")
    for restart, seen in [(False, "True\n"), (True, "False\n")]:
        assert stream(session.call("run_cells", entry_ids=entries, restart=restart)["cells"][0]) == seen
    assert [attempt["follows"] for attempt in session.every("list_attempts")] == [None, 1, None]


def test_stopping_the_kernel_ends_its_cell_and_drops_its_variables(session):
    session.run("x = 1")
    reply = session.start_waiting()
    assert session.state() == "busy"
    assert session.call("stop_kernel")["state"] == "none"
    assert reply.result(PATIENCE_S)["cell"]["status"] == "interrupted"
    assert "NameError" in session.run("x")["error"]


def test_an_entry_belongs_to_its_session(app):
    mine, other = app.create(), app.create()
    (entry_id,) = insert(mine, "1")
    for command in ("edit_cell", "move_cell", "delete_cell"):
        with refused("not_found"):
            other.call(command, entry_id=entry_id)
    with refused("not_found"):
        other.call("run_cells", entry_ids=[entry_id])
    with refused("not_found"):
        other.call("get_cell", cell_id=mine.every("list_notebook")[0]["cell"]["cell_id"])
    assert codes(mine) == ["1"]


def test_figures_and_tables_are_there_after_a_restart(launch):
    session = launch().create()
    cell = session.run("import pandas as pd\nframe = pd.DataFrame({'mass': [3, 4]})\nframe.plot()\nframe")
    assert base64.b64decode(shown([cell], "image/png")[0]).startswith(b"\x89PNG")
    assert "<table" in shown([cell], "text/html")[0]
    session.app.discard()
    assert launch().open(session.id).every("list_notebook")[0]["cell"] == cell


def test_the_example_needs_no_model_and_no_packages_and_bears_out_its_conclusion(launch, tmp_path):
    venv.create(tmp_path / "bare", symlinks=os.name != "nt")
    python = tmp_path / "bare" / ("Scripts/python.exe" if os.name == "nt" else "bin/python")
    app = launch(connected=False, ASSAY_PYTHON=str(python))
    session = Session(app, app.call("open_example"))
    assert session.state() == "none"
    cells = [cell for cell in session.call("run_cells")["cells"] if cell["kind"] == "code"]
    assert {cell["status"] for cell in cells} == {"ok"}
    assert xml.fromstring(shown(cells, "image/svg+xml")[0]).tag.endswith("svg")
    truth = "print(best.name, [low < true < high for true, (low, high) in zip((120, 25, 12), best.intervals)])"
    assert session.prints(truth) == "competitive [True, True, True]"
