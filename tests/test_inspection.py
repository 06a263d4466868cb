"""Completion, signatures, variables, and cells whose inputs have changed."""

import pytest

from harness.client import WAITS, refused

SET_UP = {
    "python": "import pandas as pd\nbirds = pd.DataFrame({'id': [2**53 + 1, 2], 'name': ['a', 'b']})\n"
    "def weigh(bird, unit='g'): pass",
    "r": "birds <- data.frame(id = c('9007199254740993', '2'), name = c('a', 'b'))\n"
    "weigh <- function(bird, unit = 'g') NULL",
}


@pytest.mark.parametrize("language", SET_UP)
def test_a_kernel_tells_what_it_holds(session, language):
    session.prints(SET_UP[language], language)
    code = "'🧪'; bir"
    found = session.call("complete_code", language=language, code=code, cursor=len(code))
    assert (found["start"], found["end"]) == (5, 8) and "birds" in [match["text"] for match in found["matches"]]
    assert "unit" in session.call("signature_help", language=language, code="weigh(", cursor=6)["signature"]["label"]
    (birds,) = [v for v in session.call("list_variables", language=language)["items"] if v["name"] == "birds"]
    assert (birds["shape"], birds["is_table"]) == ([2, 2], True) and birds["size"] > 0
    table = session.call("preview_variable", language=language, name="birds", limit=1)
    assert (table["rows"][0][-2:], table["row_count"]) == (["9007199254740993", "a"], 2)


@pytest.mark.parametrize("language", SET_UP)
def test_looking_and_sleeping_follow_each_other_in_any_order(session, language):
    session.prints(SET_UP[language], language)
    for _ in range(2):
        (birds,) = [v for v in session.call("list_variables", language=language)["items"] if v["name"] == "birds"]
        assert birds["shape"] == [2, 2]
        session.call("sleep_kernel", language=language)
        session.prints("birds", language)
    assert session.call("preview_variable", language=language, name="birds")["row_count"] == 2


def test_looking_starts_no_kernel_and_waits_for_no_cell(session):
    assert session.call("complete_code", code="pri", cursor=3)["matches"] == []
    assert session.every("list_variables") == []
    assert session.state() == "none"
    session.send("run_repl", code=WAITS)
    session.printed_live("waiting")
    assert session.call("complete_code", code="pri", cursor=3)["matches"] == []
    with refused("busy"):
        session.every("list_variables")


def test_a_cell_is_stale_until_it_runs_again(session):
    first, second, _ = [session.call("insert_cell", code=code)["entry_id"] for code in ("x = 1", "y = x + 1", "z = 0")]
    session.call("run_cells")
    assert session.every("list_stale") == []
    session.call("edit_cell", entry_id=first, code="x = 2")
    session.call("run_cells", entry_ids=[first])
    assert session.every("list_stale") == [{"entry_id": second, "names": ["x"]}]
    session.call("run_cells", entry_ids=[second])
    assert session.every("list_stale") == []


def test_a_failed_import_names_its_package(session):
    assert session.run("import no_such_package.part")["missing_package"] == "no-such-package"
    assert session.run("import helpers")["missing_package"] is None, "a name for one's own code is no package"
