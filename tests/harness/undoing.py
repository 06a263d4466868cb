"""Steps for the tests of undo."""

import sys
from collections.abc import Callable

import pytest

from harness.client import PATIENCE_S, Json, Session
from harness.fakes import Model, fence

unix = pytest.mark.skipif(sys.platform == "win32", reason="needs a Unix shell, links and permissions")
linux = pytest.mark.skipif(sys.platform != "linux", reason="only Linux lists a kernel's processes")
# The default; and the workers' record alone, with and without events, as on macOS and Windows.
SETTINGS = {"default": {}, "none": {"ASSAY_SANDBOX": "none"}, "scan": {"ASSAY_SANDBOX": "none", "ASSAY_WATCH": "scan"}}
WAIT = {
    "python": "import os, time\nprint('waiting', flush=True)\nwhile not os.path.exists('.cache/go'): time.sleep(0.01)",
    "r": "cat('waiting\\n'); while (!file.exists('.cache/go')) Sys.sleep(0.01)",
}


def turn(session: Session, model: Model, code: str, language: str = "python") -> Json:
    model.says(fence(code, language), "Done.")
    done = session.ask("Go on")
    assert [cell["error"] for cell in session.every("list_exchanges")[-1]["cells"]] == [None]
    return done


def turn_around(
    session: Session,
    model: Model,
    meanwhile: Callable[[], object],
    before: str = "",
    after: str = "",
    language: str = "python",
) -> Json:
    model.says(fence(f"{before}\n{WAIT[language]}\n{after}", language), "Done.")
    reply = session.send("run_message", text="Go on")
    session.printed_live("waiting")
    meanwhile()
    session.put({".cache/go": ""})
    return reply.result(PATIENCE_S)


def undo(session: Session) -> Json:
    session.call("undo_turn")
    return session.events("turn_changed")[-1]["turn"]["undo"]


def files(session: Session) -> dict[str, str]:
    found = (path for path in session.workspace.rglob("*") if path.is_file() and ".cache" not in path.parts)
    return {path.relative_to(session.workspace).as_posix(): path.read_text() for path in found}


def versions(session: Session, path: str) -> list[Json]:
    return session.app.every("list_artifacts", session_id=session.id, path=path)
