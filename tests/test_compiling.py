"""A typed cell is compiled while it is being stored, and behaves as if it were not."""

from harness.client import stream


def test_a_warning_of_the_compiler_shows_once_in_its_own_cell(session):
    session.prints("import warnings\nbefore = list(warnings.filters)")
    warned = stream(session.run("x = 1\ny = x is 1"), "stderr")
    assert warned.count("SyntaxWarning") == 1 and "<cell 2>:2" in warned and "y = x is 1" in warned
    after = session.run("print(y, warnings.filters == before)")
    assert (stream(after), stream(after, "stderr")) == ("True True\n", "")


def test_a_cell_is_named_by_its_revision_after_another_languages(session):
    name = "import sys\nprint(sys._getframe().f_code.co_filename)"
    assert [session.prints(name), session.prints(name)] == ["<cell 1>", "<cell 2>"]
    session.prints("1", "r")
    assert session.prints(name) == "<cell 4>"


def test_a_future_holds_from_its_cell_on(session):
    session.prints("x = 1")
    session.prints("from __future__ import annotations")
    assert session.prints("def f(a: Unknown): pass\nprint(f.__annotations__)") == "{'a': 'Unknown'}"
