"""Runs each case in state_cases/ across a sleep. docs/development.md describes the format."""

import json
from pathlib import Path

import pytest

from harness.client import Json, Session

FILES = sorted((Path(__file__).parent / "state_cases").glob("*.json"))
CASES = [case for file in FILES for case in json.loads(file.read_text(encoding="utf-8"))]


@pytest.mark.parametrize("case", CASES, ids=lambda case: case["name"])
def test_case(session: Session, case: Json) -> None:
    language = case["language"]
    session.put(case.get("files", {}))
    for code in case["setup"]:
        session.prints(code, language)
    kernel = session.call("sleep_kernel", language=language)
    assert kernel["state"] == "asleep"
    assert sorted(kernel["unsaved"]) == sorted(case.get("unsaved", []))
    session.app.assert_no_sidecar()
    printed = session.prints(case["check"], language)
    for wanted in case["expect"]:
        assert wanted.strip() in printed
