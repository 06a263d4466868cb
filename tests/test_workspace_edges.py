"""The user's files under changes that are easy to miss, and tables that are easy to misread."""

import os
import sys

import pytest

from harness.client import refused

unix = pytest.mark.skipif(sys.platform == "win32", reason="needs Unix links and modes")


@pytest.fixture
def study(tmp_path):
    (tmp_path / "study").mkdir()
    return tmp_path / "study"


def test_a_large_file_that_is_replaced_outside_stays_read_only(launch, study, tmp_path):
    (study / "big").write_text("x" * 2000)
    session = launch(ASSAY_KEEP_FILE_BYTES="1000").create(workspace=str(study))
    session.app.allow = False
    session.prints("1")
    if session.call("get_protection")["read_only"] != ["big"]:
        pytest.skip("this sandbox cannot protect files")
    (tmp_path / "newer").write_text("y" * 2000)
    os.replace(tmp_path / "newer", study / "big")
    session.run("open('big', 'w').close()")
    assert (study / "big").stat().st_size == 2000


@unix
def test_a_change_through_a_hard_link_is_kept_before_a_cell(app, study, tmp_path):
    (study / "data").write_text("old")
    os.link(study / "data", tmp_path / "other name")
    session = app.create(workspace=str(study))
    session.prints("1")
    (tmp_path / "other name").write_text("my edit")
    app.allow = True
    session.prints("open('data', 'w').close()")
    session.call("restore_artifact", path="data", version=2)
    assert (study / "data").read_text() == "my edit"


def test_stray_quotes_do_not_swallow_rows(session):
    session.put({"genes.tsv": 'gene\tnote\nA\t"5 prime\nB\tplain\nC\ta 3" tube\nD\tlast\n'})
    assert [row[0] for row in session.call("preview_table", path="genes.tsv")["rows"]] == list("ABCD")


@unix
def test_a_deleted_file_comes_back_with_its_mode(app, study):
    modes = {"patients.csv": 0o600, "run.sh": 0o755}
    for name, mode in modes.items():
        (study / name).write_text(name)
        (study / name).chmod(mode)
    session = app.create(workspace=str(study))
    session.prints("import os; os.remove('patients.csv'); os.remove('run.sh')")
    for name in modes:
        session.call("restore_artifact", path=name, version=1)
    assert {name: (study / name).stat().st_mode & 0o777 for name in modes} == modes


def test_aligned_cells_may_all_hold_a_space(session):
    session.put({"mass.txt": "Sample ID   Mass\nwt 1        1.5\nko 2        2.5\n"})
    assert session.call("preview_table", path="mass.txt")["rows"] == [["wt 1", "1.5"], ["ko 2", "2.5"]]


def test_a_restore_names_what_is_in_its_way(session):
    session.prints("import os, shutil; os.mkdir('raw'); open('raw/a.csv', 'w').write('a')")
    session.prints("shutil.rmtree('raw'); open('raw', 'w').write('a file')")
    with refused("invalid", "Rename"):
        session.call("restore_artifact", path="raw/a.csv", version=1)
