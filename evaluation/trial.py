"""Runs one task in a session that is deleted afterwards."""

import time
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from pathlib import Path

from evaluation.marking import FILE, is_right, prompt, stated_number
from evaluation.server import Json, Server
from evaluation.tasks import Task


@dataclass(frozen=True)
class Result:
    task: str
    verdict: str
    expected: float
    given: float | None
    steps: int
    input: int
    cached: int
    output: int
    seconds: float
    denied: list[str]
    answer: str | None
    error: str | None


@contextmanager
def scratch_session(server: Server, name: str) -> Iterator[Json]:
    """In a project of its own, so that memory passes neither between tasks nor to and from the user's projects."""
    with ExitStack() as undo:
        project = server.call("save_project", name=f"Evaluation: {name}")
        undo.callback(server.call, "delete_project", project_id=project["project_id"])
        session = server.call("create_session", name="Evaluation", project_id=project["project_id"])
        undo.callback(server.call, "delete_session", session_id=session["session_id"])
        yield session


def run_task(server: Server, name: str, task: Task, most_steps: int, most_seconds: float) -> Result:
    with scratch_session(server, name) as session:
        ids = {"session_id": session["session_id"]}
        Path(session["workspace"], FILE).write_bytes(task.data.encode())
        denied_before, start = len(server.denied), time.monotonic()
        asked = server.send("run_message", **ids, text=prompt(task), max_turns=most_steps)
        try:
            turn = server.wait(asked, most_seconds)
        except TimeoutError:
            server.call("cancel", **ids)
            turn = server.wait(asked)
        seconds = time.monotonic() - start
        steps = sum(span["purpose"] == "step" for span in server.every("list_timeline", **ids))

    given = stated_number(turn["answer"] or "") if turn["status"] == "completed" else None
    if given is not None:
        verdict = "right" if is_right(task, given) else "wrong"
    elif turn["status"] == "cancelled":
        verdict = "out of time" if seconds >= most_seconds else "stopped"
    else:
        verdict = "no number" if turn["status"] == "completed" else "failed"
    tokens = turn["tokens"] or {}
    return Result(
        task=name,
        verdict=verdict,
        expected=task.answer,
        given=given,
        steps=steps,
        input=tokens.get("input", 0),
        cached=tokens.get("cached", 0),
        output=tokens.get("output", 0),
        seconds=seconds,
        denied=server.denied[denied_before:],
        answer=turn["answer"],
        error=turn["error"],
    )
