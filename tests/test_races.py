"""Calls that follow each other closely, and work that is ended at awkward moments."""

import os
import shutil
import signal
import subprocess

import pytest

from harness.client import BINARY, PATIENCE_S, WAITS, app_environment, stream
from harness.fakes import Held, fence, text_of

posix = pytest.mark.skipif(os.name == "nt", reason="needs POSIX signals, or a folder that can be removed while in use")


@pytest.fixture
def start(home, model, tmp_path):
    started = []

    def command(*args):
        variables = app_environment(home, **model.environment())
        started.append(subprocess.Popen([BINARY, *args], env=variables, cwd=tmp_path, stdout=subprocess.PIPE))
        return started[-1]

    yield command
    for process in started:
        process.kill()
        process.wait()
        process.stdout.close()


def test_a_question_is_taken_once_cancel_has_replied(session, model):
    model.says(
        fence("import time\ntry:\n    print('waiting')\n    time.sleep(600)\nfinally:\n    time.sleep(1)"), "Done."
    )
    first = session.send("run_message", text="Wait.")
    session.printed_live("waiting")
    session.call("cancel")
    assert session.ask("Do this instead.")["status"] == "completed"
    assert first.result(PATIENCE_S)["status"] == "cancelled"


def test_a_stop_sent_after_a_restart_wins(session):
    session.run("1")
    for reply in [session.send("restart_kernel"), session.send("stop_kernel")]:
        reply.exception(PATIENCE_S)
    assert session.state() == "none"


def test_the_model_is_told_of_a_restart_after_its_first_cell_ended_the_turn(session, model):
    model.says(fence("x = 1\nhost.submit_output(x, ['Set'])"), "Done.")
    session.ask("Set x.")
    session.call("restart_kernel")
    session.ask("Use x.")
    assert "kernel has ended" in model.heard()


def test_the_model_is_told_of_a_cell_that_died_with_the_app(launch, model):
    model.says(fence(WAITS), "Done.")
    app = launch()
    session = app.create()
    session.send("run_message", text="Wait.")
    session.printed_live("waiting")
    app.discard()
    launch().open(session.id).ask("Go on.")
    messages = model.requests[-1]["messages"]
    fenced = max(at for at, message in enumerate(messages) if message["role"] == "assistant")
    assert "Assay closed" in "".join(map(text_of, messages[fenced + 1 :]))


@posix
def test_a_kernel_follows_a_workspace_that_was_made_anew(session):
    session.run("1")
    shutil.rmtree(session.workspace)
    session.workspace.mkdir()
    session.put({"data.txt": "here"})
    assert stream(session.run("print(open('data.txt').read())")) == "here\n"


def test_exec_passes_on_all_that_a_script_prints(start, tmp_path):
    (tmp_path / "rows.py").write_text("for row in range(300_000): print(f'{row:09}')")
    printed, _ = start("exec", "rows.py").communicate(timeout=PATIENCE_S)
    assert len(printed.splitlines()) == 300_000


def test_a_script_knows_its_own_path(start, tmp_path):
    (tmp_path / "where.py").write_text("import pathlib\nprint(pathlib.Path(__file__).name)")
    printed, _ = start("exec", "where.py").communicate(timeout=PATIENCE_S)
    assert printed.strip() == b"where.py"


def test_exec_ends_when_its_reader_has_gone(start, tmp_path):
    (tmp_path / "endless.py").write_text("import time\nwhile True:\n    print('row')\n    time.sleep(0.01)")
    process = start("exec", "endless.py")
    assert process.stdout.readline().strip() == b"row"
    process.stdout.close()
    process.wait(PATIENCE_S)


@posix
def test_a_request_to_terminate_keeps_the_output_so_far(start, launch, tmp_path):
    (tmp_path / "long.py").write_text(WAITS)
    process = start("exec", "long.py")
    assert process.stdout.readline().strip() == b"waiting"
    process.terminate()
    process.wait(PATIENCE_S)
    app = launch()
    cell = app.open(app.every("list_sessions")[0]["session_id"]).every("list_cells")[-1]
    assert stream(cell) == "waiting\n"


@posix
def test_ctrl_c_ends_doctor_and_leaves_no_session(start, launch, model):
    silent = Held("Hello.")
    model.says(silent)
    process = start("doctor")
    silent.wait_until_asked()
    process.send_signal(signal.SIGINT)
    try:
        process.wait(PATIENCE_S)
    finally:
        silent.release()
    assert launch().every("list_sessions") == []
