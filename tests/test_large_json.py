"""The memory that large JSON takes in the app, and the limits on it."""

import json
import sys
import zipfile
from hashlib import sha256
from pathlib import Path

import pytest

from harness.client import refused, stream, until

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="the peak of memory is read from /proc")

PLOTLY = "application/vnd.plotly.v1+json"
NUMBERS = 5_000_000
CHART_BYTES = 2 * NUMBERS
SHOW_CHART = f"display({{'{PLOTLY}': {{'z': [7] * {NUMBERS}}}, 'text/plain': 'heatmap'}}, raw=True)"


class Memory:
    """How far the app's peak of memory has risen."""

    def __init__(self, app):
        self.status = Path(f"/proc/{app.process.pid}/status")
        self.before = self.peak()

    def peak(self):
        return int(self.status.read_text().split("VmHWM:")[1].split()[0]) * 1024

    def assert_within_eight_times(self, size):
        assert self.peak() - self.before < 8 * size


def charts(session):
    outputs = [output for cell in session.every("list_cells") for output in cell["outputs"]]
    return [output["data"][PLOTLY] for output in outputs if PLOTLY in output.get("data", {})]


def notebook(path, cells, **options):
    path.write_text(json.dumps({"nbformat": 4, "metadata": {}, "cells": cells}, **options))
    return str(path)


def test_a_chart_is_shown_listed_searched_and_exchanged_in_little_memory(launch, tmp_path):
    session = launch().create()
    session.run("1")
    memory = Memory(session.app)
    session.run(SHOW_CHART)
    memory.assert_within_eight_times(CHART_BYTES)
    session.app.quit()

    expected = [{"z": [7] * NUMBERS}]
    package, exported = str(tmp_path / "one.assay"), str(tmp_path / "one.ipynb")
    steps = [
        lambda it: charts(it) == expected,
        lambda it: it.app.every("list_hits", query="heatmap"),
        lambda it: it.call("export_notebook", path=exported),
        lambda it: it.call("export_session", path=package),
        lambda it: charts(it.app.open(it.app.call("import_notebook", path=exported)["session_id"])) == expected,
        lambda it: charts(it.app.open(it.app.call("import_session", path=package)["session_id"])) == expected,
    ]
    for step in steps:
        reopened = launch().open(session.id)
        memory = Memory(reopened.app)
        assert step(reopened)
        memory.assert_within_eight_times(CHART_BYTES)
        reopened.app.quit()


def test_an_indented_notebook_keeps_its_json_and_the_spaces_in_its_strings(app, tmp_path):
    chart = {"title": 'a "b" \\ \n c', "big": 2**70, "rows": [[1, 2.5], []]}
    output = {"output_type": "display_data", "data": {PLOTLY: chart}, "metadata": {PLOTLY: {"width": 3}}}
    path = notebook(tmp_path / "a.ipynb", [{"cell_type": "code", "source": "", "outputs": [output]}], indent=1)
    session = app.open(app.call("import_notebook", path=path)["session_id"])
    assert session.every("list_cells")[0]["outputs"] == [output]


def test_an_output_nested_too_deeply_is_named_and_costs_no_other(app, tmp_path):
    deep = json.loads("[" * 200 + "]" * 200)
    outputs = [{"output_type": "display_data", "data": {PLOTLY: value}} for value in (deep, [1])]
    path = notebook(tmp_path / "a.ipynb", [{"cell_type": "code", "source": "", "outputs": outputs}])
    session = app.open(app.call("import_notebook", path=path)["session_id"])
    assert charts(session) == [[1]] and "1 outputs left out" in stream(session.every("list_cells")[0], "stderr")


@pytest.mark.parametrize("where", ["metadata", "cell metadata", "source", "traceback", "attachments"])
def test_long_lists_anywhere_in_a_notebook_take_little_memory(app, tmp_path, where):
    many = [""] * 2_000_000
    cell = {
        "metadata": {"cell_type": "code"},
        "cell metadata": {"cell_type": "code", "metadata": {"tags": many}},
        "source": {"cell_type": "code", "source": many},
        "traceback": {"cell_type": "code", "outputs": [{"output_type": "error", "traceback": many}]},
        "attachments": {"cell_type": "markdown", "attachments": {"a.png": {"image/png": many}}},
    }[where]
    path = tmp_path / "a.ipynb"
    path.write_text(json.dumps({"metadata": {"widgets": many if where == "metadata" else []}, "cells": [cell]}))
    app.every("list_sessions")
    memory = Memory(app)
    assert len(app.open(app.call("import_notebook", path=str(path))["session_id"]).every("list_cells")) == 1
    memory.assert_within_eight_times(path.stat().st_size)


@pytest.mark.parametrize("name", ["a.ipynb", "a.py"])
def test_too_many_cells_are_refused_in_little_memory(app, tmp_path, name):
    path = tmp_path / name
    if name == "a.py":
        path.write_text("# %%\n1\n" * 500_000)
    else:
        notebook(path, [{"cell_type": "code"}] * 200_000)
    app.every("list_sessions")
    memory = Memory(app)
    with refused("limit", "10000 cells"):
        app.call("import_notebook", path=str(path))
    memory.assert_within_eight_times(path.stat().st_size)


def test_a_request_with_too_many_values_is_refused_in_little_memory(app):
    app.every("list_sessions")
    memory = Memory(app)
    with refused("limit", "250000 values"):
        app.call("list_sessions", unknown=[7] * NUMBERS)
    app.write(json.dumps({"id": [7] * NUMBERS, "method": "list_sessions"}).encode())
    assert "250000 values" in until(lambda: app.errors, "the refusal")[0]["message"]
    memory.assert_within_eight_times(CHART_BYTES)


def test_a_host_call_or_an_output_past_its_limit_does_not_cost_the_kernel(session):
    session.run("kept = 1")
    memory = Memory(session.app)
    assert "250000 values" in session.run(f"host.list_dir([7] * {NUMBERS})")["error"]
    memory.assert_within_eight_times(CHART_BYTES)
    assert "the limit is 64 MiB" in stream(session.run("display({'text/html': 'x' * (72 << 20)}, raw=True)"), "stderr")
    assert session.prints("print(kept)") == "1"


def test_a_page_of_cells_ends_early_when_it_is_large(app, tmp_path):
    output = {"output_type": "display_data", "data": {"text/html": "x" * (17 << 20)}}
    cells = [{"cell_type": "code", "source": str(n), "outputs": [output] if n < 2 else []} for n in range(4)]
    session = app.open(app.call("import_notebook", path=notebook(tmp_path / "a.ipynb", cells))["session_id"])
    first = session.call("list_cells")
    rest = session.call("list_cells", cursor=first["next"])
    assert [[cell["code"] for cell in page["items"]] for page in (first, rest)] == [["0", "1"], ["2", "3"]]
    assert rest["next"] is None


@pytest.mark.parametrize("as_text", [False, True])
def test_a_package_with_a_huge_value_is_refused_in_little_memory(app, tmp_path, as_text):
    numbers = [7] * 4_100_000
    history = json.dumps(["host_calls", {"arguments": json.dumps(numbers) if as_text else numbers}]).encode()
    files = {"history.jsonl": {"size": len(history), "sha256": sha256(history).hexdigest()}}
    with zipfile.ZipFile(tmp_path / "a.assay", "w") as package:
        package.writestr("history.jsonl", history)
        package.writestr("manifest.json", json.dumps({"format": 1, "files": files}))
    app.every("list_sessions")
    memory = Memory(app)
    with refused("limit", "values") if as_text else refused("invalid", "not a row"):
        app.call("import_session", path=str(tmp_path / "a.assay"))
    memory.assert_within_eight_times(len(history))
