"""`assay run` and `assay reproduce` on a session that a running backend holds."""

import json
import signal
import subprocess
import sys
from collections.abc import Callable, Iterator
from pathlib import Path

import pytest

from harness.client import BINARY, PATIENCE_S, WAITS, App, Session, app_environment, refused, until
from harness.fakes import Held, Model, call, fence, finalize

Command = subprocess.Popen[str]
Start = Callable[..., Command]


@pytest.fixture
def assay(home: Path, tmp_path: Path, session: Session) -> Iterator[Start]:
    """Starts a command on `session`, whose kernel has `x`. The command has no model of its own."""
    session.prints("x = 41")
    commands: list[Command] = []

    def start(*arguments: str, **env: str) -> Command:
        command = subprocess.Popen(
            [BINARY, *arguments, "--session", session.id],
            env=app_environment(home, **env),
            cwd=tmp_path,
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
            encoding="utf-8",
        )
        commands.append(command)
        return command

    yield start
    for command in commands:
        command.kill()
        command.wait()


def outcome(command: Command) -> tuple[int, str, str]:
    stdout, stderr = command.communicate(timeout=PATIENCE_S)
    return command.returncode, stdout, stderr


def test_the_turn_runs_in_the_backend_that_holds_the_session(
    launch: Callable[..., App], session: Session, assay: Start, model: Model, tmp_path: Path
) -> None:
    other = launch()
    with refused("locked"):
        other.open(session.id).run("1")
    (tmp_path / "step.txt").write_text("1")
    model.says(fence("print('sum', x + int(open('step.txt').read()))\n'shown'"), finalize("Added."))
    code, stdout, stderr = outcome(assay("run", "Add", "--file", "step.txt", "--json"))
    record = json.loads(stdout)
    assert (code, record["status"], record["session_id"]) == (0, "completed", session.id)
    assert "sum 42" in stderr and "'shown'" in stderr
    until(lambda: session.events("turn_finished"), "the holder's client to hear of it")
    assert session.state() == "running"


def test_what_cannot_hold_for_one_turn_is_refused(session: Session, assay: Start, tmp_path: Path) -> None:
    for command, cause in [
        (assay("run", "Go", ASSAY_MODEL="another"), "ASSAY_MODEL"),
        (assay("run", "Go", ASSAY_PYTHON="venv/bin/python"), "ASSAY_PYTHON"),
        (assay("run", "Go", "--allow-read", str(tmp_path)), "--allow-read"),
    ]:
        code, stdout, stderr = outcome(command)
        assert (code, stdout) == (1, "") and cause in stderr
    assert session.messages("user") == []


def test_a_turn_that_is_running_is_left_alone(session: Session, assay: Start, model: Model) -> None:
    held = Held(finalize("Done."))
    model.says(held)
    running = session.send("run_message", text="First")
    held.wait_until_asked()
    code, _, stderr = outcome(assay("run", "Second"))
    assert code == 1 and "A turn is running" in stderr
    held.release()
    assert running.result(PATIENCE_S)["status"] == "completed"


def test_the_cell_timeout_holds_for_its_own_turn(session: Session, assay: Start, model: Model) -> None:
    other = session.app.create().start_waiting()
    model.says(fence(WAITS), finalize("It took too long."))
    code, stdout, stderr = outcome(assay("run", "Wait", "--cell-timeout", "1"))
    assert (code, "too long" in stdout) == (0, True) and "which is its limit" in stderr
    assert session.prints("print(x)") == "41" and not other.done()


@pytest.mark.skipif(sys.platform == "win32", reason="it sends a signal")
def test_ctrl_c_cancels_its_turn_alone(session: Session, assay: Start, model: Model) -> None:
    held = Held(finalize("Never heard."))
    model.says(held)
    command = assay("run", "Think")
    held.wait_until_asked()
    users_cell = session.start_waiting()
    command.send_signal(signal.SIGINT)
    code, _, stderr = outcome(command)
    held.release()
    assert code == 1 and "cancelled" in stderr and "waiting" not in stderr
    assert session.app.call("backend_status")["is_working"] and not users_cell.done()


@pytest.mark.skipif(sys.platform == "win32", reason="it sends a signal")
def test_its_turns_children_are_answered_and_cancelled_too(session: Session, assay: Start, model: Model) -> None:
    model.says(call("delegate", tasks=["Ask"]), fence("input('Name? ')"), fence(WAITS))
    command = assay("run", "Delegate")
    session.printed_live("waiting")
    command.send_signal(signal.SIGINT)
    code, _, stderr = outcome(command)
    assert code == 1 and "stdin has ended" in stderr
    until(lambda: session.every("list_children")[0]["turn"]["status"] == "cancelled", "the child to end")


def test_a_cancel_that_names_an_earlier_turn_does_nothing(session: Session, model: Model) -> None:
    held = Held(finalize("Second."))
    model.says(finalize("First."), held)
    first = session.ask("First")
    running = session.send("run_message", text="Second")
    held.wait_until_asked()
    session.call("cancel", turn_id=first["turn_id"])
    held.release()
    assert running.result(PATIENCE_S)["status"] == "completed"


def test_it_answers_only_its_own_turns_cards(session: Session, assay: Start, model: Model) -> None:
    held = Held(fence("input('Mine? ')"))
    model.says(held, finalize("Nobody answered."))
    command = assay("run", "Ask")
    held.wait_until_asked()
    users_cell = session.send("run_repl", code="print(input('Yours? '))")
    (card,) = until(lambda: session.events("input_request"), "the user's card")
    held.release()
    until(lambda: session.messages("assistant"), "the turn to go on")
    session.call("answer_input", request_id=card["request_id"], text="Ada")
    assert users_cell.result(PATIENCE_S)["cell"]["status"] == "ok"
    code, _, stderr = outcome(command)
    assert code == 0 and stderr.count("stdin has ended") == 1


def test_the_command_fails_when_the_backend_dies(session: Session, assay: Start, model: Model) -> None:
    model.says(fence(WAITS))
    command = assay("run", "Wait")
    session.printed_live("waiting")
    session.app.kill()
    code, _, stderr = outcome(command)
    assert code == 1 and "has ended" in stderr


def test_reproduce_replays_a_held_session_by_itself(session: Session, assay: Start) -> None:
    if session.app.call("sandbox_status")["name"] == "none":
        pytest.skip("with no sandbox, a replay needs a terminal to ask in")
    session.prints("open('x.txt', 'w').write(str(x))")
    code, stdout, stderr = outcome(assay("reproduce", "x.txt", ASSAY_MODEL="another"))
    assert (code, stdout.split()[0]) == (0, "identical"), stderr
