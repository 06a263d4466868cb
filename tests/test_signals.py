"""Closing a terminal saves the variables, and a stalled client can still be ended."""

import json
import os
import signal
import subprocess

import pytest

from harness.client import BINARY, PATIENCE_S, app_environment, until

pytestmark = pytest.mark.skipif(os.name == "nt", reason="it uses POSIX signals")


@pytest.fixture
def start(home):
    started = []

    def command(*arguments):
        pipe = subprocess.PIPE
        started.append(subprocess.Popen(arguments, env=app_environment(home), stdin=pipe, stdout=pipe, text=True))
        return started[-1]

    yield command
    for process in started:
        process.kill()
        process.communicate()


def backend_status(process):
    process.stdin.write('{"jsonrpc": "2.0", "id": 1, "method": "backend_status"}\n')
    process.stdin.flush()
    return json.loads(process.stdout.readline())["result"]


def test_a_closed_terminal_saves_the_variables(launch):
    app = launch()
    session = app.create()
    session.run("x = 5")
    app.process.send_signal(signal.SIGHUP)
    assert app.process.wait(PATIENCE_S) == 0
    assert launch().open(session.id).prints("print(x)") == "5"


def test_a_closed_terminal_leaves_the_backend_to_its_other_clients(app, session, attach):
    session.run("x = 5")
    guest = attach().open(session.id)
    for _ in range(2):
        app.process.send_signal(signal.SIGHUP)
        assert guest.prints("import time; time.sleep(0.1); print(x)") == "5"
    assert app.process.poll() is None


def test_nohup_outlasts_its_terminal(start):
    process = start("nohup", BINARY, "serve")
    before = backend_status(process)
    process.send_signal(signal.SIGHUP)
    for _ in range(20):
        assert backend_status(process)["backend_id"] == before["backend_id"]


def test_a_signal_ends_an_attached_client_whose_reader_has_stalled(session, start):
    process = start(BINARY, "serve", "--attach")
    backend_status(process)
    session.run("print('a' * 300_000)")
    process.terminate()
    until(lambda: process.poll() is not None, "the client to end")
