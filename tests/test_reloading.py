"""A Python module of the user's that is saved takes effect in the next cell."""

import pytest

from harness.client import stream

LAB = "RATE = {0}\ndef dose():\n    return {0}\nclass Bird:\n    def mass(self):\n        return {0}\n"


@pytest.fixture
def lab(session):
    session.put(
        {"lab.py": LAB.format(1) + "def old(): ...\n", "report.py": "from lab import RATE\nTOTAL = RATE * 10\n"}
    )
    session.prints("import pickle, lab, report\nfrom lab import RATE, Bird, dose\nbird = Bird()\nsteps = [dose]")
    return session


def run(session, code):
    cell = session.run(code)
    assert cell["status"] == "ok", cell["error"]
    return stream(cell).strip(), stream(cell, "stderr").strip()


def test_a_saved_module_and_those_that_import_it_are_reloaded(lab):
    assert run(lab, "print(dose())") == ("1", "")
    lab.put({"lab.py": LAB.format(2)})
    printed, notes = run(lab, "print(dose(), steps[0](), bird.mass(), report.TOTAL, hasattr(lab, 'old'), RATE)")
    assert printed == "2 2 2 20 False 1"
    assert "[Reloaded lab, report.]" in notes and "To get the new RATE, run the import from lab again" in notes
    assert run(lab, "print(isinstance(pickle.loads(pickle.dumps((bird, dose)))[0], Bird))") == ("True", "")
    assert lab.call("sleep_kernel")["unsaved"] == []
    assert run(lab, "print(bird.mass())") == ("2", "")


def test_a_broken_module_is_named_in_every_cell_until_it_is_fixed(lab):
    lab.put({"lab.py": "RATE = 5\nopen('tries.txt', 'a').write('x')\n1 / 0\n"})
    for _ in range(2):
        printed, notes = run(lab, "print(lab.dose(), lab.RATE)")
        assert printed == "1 1" and "Could not reload lab" in notes and "ZeroDivisionError" in notes
    assert (lab.workspace / "tries.txt").read_text() == "x"
    lab.put({"lab.py": LAB.format(3)})
    assert run(lab, "print(dose(), report.TOTAL)")[0] == "3 30"


@pytest.mark.parametrize("is_saved_first", [True, False])
def test_a_sleep_hides_no_change(lab, is_saved_first):
    if is_saved_first:
        lab.put({"lab.py": LAB.format(22)})
    lab.call("sleep_kernel")
    if not is_saved_first:
        lab.put({"lab.py": LAB.format(22)})
    assert run(lab, "print(dose(), report.TOTAL)")[0] == "22 220"


def test_a_module_in_a_package_is_found_after_a_change_of_folder(session):
    session.put({"kit/__init__.py": "from .core import RATE\n", "kit/core.py": "RATE = 1\n", "data/a.txt": ""})
    session.prints("import os, kit\nos.chdir('data')")
    session.put({"kit/core.py": "RATE = 22\n"})
    assert run(session, "print(kit.RATE)") == ("22", "[Reloaded kit.core, kit.]")


def test_with_reloading_off_the_change_is_named_once(lab):
    lab.prints("%autoreload 0")
    lab.call("sleep_kernel")
    lab.put({"lab.py": LAB.format(22)})
    printed, notes = run(lab, "print(dose())")
    assert printed == "1" and "lab has changed" in notes
    assert run(lab, "print(dose())") == ("1", "")
    assert run(lab, "%autoreload\nprint(dose())")[0] == "22"


def test_a_result_from_after_a_reload_is_reproduced(lab):
    lab.prints("first = dose()")
    lab.put({"lab.py": LAB.format(22)})
    lab.prints("print(first, dose(), file=open('doses.txt', 'w'), flush=True)")
    assert (lab.workspace / "doses.txt").read_text() == "1 22\n"
    assert lab.call("reproduce", path="doses.txt")["verdict"] == "identical"
