"""What a kill in the middle of a cell keeps, and what is flushed to the disk in case the power is cut."""

import re
import shlex
import shutil
import subprocess
from hashlib import sha256
from pathlib import Path

import pytest

from harness import client
from harness.client import stream, until

WAIT = "import time\nprint('waiting')\ntime.sleep(600)"


def killed_in(launch, code, before="print('an earlier cell')", language="python"):
    """The cell as the next app has it, after a kill at the moment that a client had seen all of its output."""
    session = launch().create()
    session.run(before, language)
    session.send("run_repl", code=code, language=language)
    until(lambda: "waiting\\n" in str(session.events("notebook_cell_chunk", "notebook_cell_redraw")), "the output")
    session.app.discard()
    earlier, cell = launch().open(session.id).every("list_cells")
    assert earlier["status"] == "ok" and cell["status"] == "error" and "Assay closed" in cell["error"]
    return cell


def test_a_kill_keeps_what_the_cell_had_shown(launch, home):
    code = f"import sys\nprint('one 数')\ndisplay({{'application/json': {{'a': [1]}}}}, raw=True)\n{WAIT}"
    assert killed_in(launch, code)["outputs"] == [
        {"output_type": "stream", "name": "stdout", "text": "one 数\n"},
        {"output_type": "display_data", "data": {"application/json": {"a": [1]}}, "metadata": {}},
        {"output_type": "stream", "name": "stdout", "text": "waiting\n"},
    ]
    until(lambda: not list(home.glob("sessions/*/journals/*")), "the journal to be removed")


@pytest.mark.parametrize("size", [10, 400_000])
def test_a_kill_does_not_bring_back_what_was_cleared(launch, size):
    code = f"""import time
from IPython.display import clear_output
print('x' * {size})
time.sleep(0.5)
clear_output()
{WAIT}"""
    assert stream(killed_in(launch, code)) == "waiting\n"


def test_a_kill_keeps_the_head_the_tail_and_the_file_of_a_flood(launch):
    cell = killed_in(launch, f"for number in range(500_000): print(number)\n{WAIT}")
    assert stream(cell).startswith("0\n1\n") and stream(cell).endswith("499999\nwaiting\n")
    assert Path(cell["full_output"]).read_text().split() == [*map(str, range(500_000)), "waiting"]


def test_a_long_journal_goes_once_its_cell_is_stored(session, home):
    session.run("print('x' * 500_000)")
    until(lambda: not list(home.glob("sessions/*/journals/*")), "the journal to be removed")


def test_a_flood_between_cells_reaches_the_next_cells_file(session):
    session.run("""import os, threading, time
def flood():
    while not os.path.exists('go'): time.sleep(0.01)
    print(*range(400_000), flush=True)
    open('done', 'w').close()
threading.Thread(target=flood).start()""")
    session.put({"go": ""})
    until((session.workspace / "done").exists, "the flood")
    cell = session.run("print('next')")
    assert Path(cell["full_output"]).read_text().split() == [*map(str, range(400_000)), "next"]


def test_a_blob_that_a_power_cut_left_as_zeros_is_written_again(session, home):
    code = "open('a.txt', 'w').write('a' * 9000)\nprint('x' * 20_000)"
    session.run(code)
    for blob in home.glob("store/blobs/*/*"):
        blob.write_bytes(bytes(blob.stat().st_size))
    other = session.app.create()
    other.run(code)
    assert stream(other.every("list_cells")[0]) == "x" * 20_000 + "\n"
    assert other.call("read_text", path="a.txt", version=1)["text"] == "a" * 9000


@pytest.fixture
def system_calls(tmp_path, monkeypatch):
    """Gives the app's flushes, removals and writes to its log so far, each as its name and path."""
    if not shutil.which("strace") or subprocess.run(["strace", "true"], capture_output=True).returncode:
        pytest.skip("needs strace")
    trace, program = tmp_path / "trace", tmp_path / "assay-traced"
    strace = ["strace", "-D", "-f", "-b", "execve", "-y", "-e", "trace=fsync,fdatasync,unlink,unlinkat,pwrite64"]
    program.write_text(f'#!/bin/sh\nexec {shlex.join([*strace, "-o", str(trace), client.BINARY])} "$@"\n')
    program.chmod(0o755)
    monkeypatch.setattr(client, "BINARY", str(program))
    pattern = re.compile(r'(sync|unlink|pwrite)\w*\((?:\d+<|[^"\n]*")(/[^">]+)')
    return lambda: pattern.findall(trace.read_text())


def log_is_flushed(calls):
    return [name for name, path in calls if path.endswith("assay.db-wal")][-1] == "sync"


def test_a_cell_and_the_files_that_it_names_are_flushed_without_a_quit(system_calls, launch, home):
    session = launch().create()
    cell = session.run("open('a.txt', 'w').write('a')\nprint('x' * 2_000_000)")
    blobs = list(home.glob("store/blobs/*/*"))
    assert len(blobs) == 2 and sha256(b"a").hexdigest() in [blob.name for blob in blobs]
    named = {("sync", str(path)) for path in [*blobs, *(blob.parent for blob in blobs), cell["full_output"]]}
    until(lambda: named <= set(system_calls()) and log_is_flushed(system_calls()), "the flush")


def test_an_old_snapshot_stays_until_the_ledger_on_the_disk_has_forgotten_it(system_calls, launch, home):
    session = launch().create()
    session.run("import os\nnoise = os.urandom(100_000)")
    session.call("sleep_kernel")
    (chunk,) = home.glob("store/snapshots/*")
    session.call("delete_session")
    removal = ("unlink", str(chunk))
    calls = until(lambda: removal in system_calls() and system_calls(), "the chunk to be removed")
    assert log_is_flushed(calls[: calls.index(removal)])
