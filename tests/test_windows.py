"""What Windows does in its own way: pipes, code pages, interrupts and jobs. `scripts/wine-test` runs it on Linux."""

import ctypes
import os
import shutil
import subprocess
import sys
import uuid
from pathlib import Path

import psutil
import pytest

from harness.client import BINARY, PATIENCE_S, alive, until
from harness.fakes import fence, finalize

pytestmark = pytest.mark.skipif(sys.platform != "win32", reason="needs Windows, or scripts/wine-test")

UNDER_WINE = sys.platform == "win32" and hasattr(ctypes.WinDLL("ntdll"), "wine_get_version")
WORDS = "Größe 数据 µ"
SLEEP = "import time; print('asleep', flush=True); time.sleep(600)"
# The child has a process group of its own and no console, so only the job can reach it.
START_CHILD = """import os, subprocess, sys
apart = subprocess.DETACHED_PROCESS | subprocess.CREATE_NEW_PROCESS_GROUP
print(os.getpid(), subprocess.Popen([sys.executable, '-c', 'import time; time.sleep(600)'], creationflags=apart).pid)"""


@pytest.fixture
def home(tmp_path):
    (tmp_path / f"home {WORDS}").mkdir()
    return tmp_path / f"home {WORDS}"


def tree(session):
    return [psutil.Process(int(number)) for number in session.prints(START_CHILD).split()]


def test_a_file_is_analysed_and_versioned_and_the_variables_survive_a_quit(launch, model, tmp_path):
    data = tmp_path / f"{WORDS}.csv"
    data.write_bytes(f"{WORDS}\n3\n4\n".encode())
    app = launch()
    session = app.create()
    assert session.call("add_files", paths=[str(data)])["files"] == [data.name]
    code = f"import os\nname, *rows = open({data.name!r}).read().splitlines()\nos.mkdir('out')\n"
    model.says(fence(code + "open('out/sum.txt', 'w').write(str(sum(map(int, rows))))"), finalize("It is 7."))
    assert session.ask("Add them up")["answer"] == "It is 7."
    session.prints("open('out/sum.txt', 'w').write('spoilt')")
    session.call("restore_artifact", path="out/sum.txt", version=1)
    assert (session.workspace / "out/sum.txt").read_text() == "7"
    app.quit()
    assert launch().open(session.id).prints("print(name, rows)") == f"{WORDS} ['3', '4']"


def test_text_from_other_programs_arrives_whole(session):
    child = f"import subprocess, sys\nchild = [sys.executable, '-c', {f'print({WORDS!a})'!r}]\n"
    assert session.prints(child + "subprocess.run(child);") == WORDS
    assert session.prints("print(subprocess.check_output(child, text=True))") == WORDS
    assert session.prints(f"!echo {WORDS}") == WORDS
    assert session.prints("!cd") == str(session.workspace)
    more_than_a_pipe_holds = "数" * 100_000
    assert session.prints(f"print({more_than_a_pipe_holds!r})") == more_than_a_pipe_holds


@pytest.mark.parametrize(
    "code",
    [
        SLEEP,
        "print('asleep')\nwhile True: pass",
        f"import subprocess, sys\nsubprocess.run([sys.executable, '-c', {SLEEP!r}])",
    ],
    ids=["sleep", "loop", "child"],
)
def test_an_interrupt_ends_the_cell_and_keeps_the_variables(session, code):
    session.prints("kept = 1")
    reply = session.send("run_repl", code=code)
    session.printed_live("asleep")
    session.call("interrupt")
    assert reply.result(PATIENCE_S)["cell"]["status"] == "interrupted"
    assert session.prints("import time; time.sleep(0.2); print('kept', kept)").endswith("kept 1")


def test_a_restart_ends_the_tree_and_so_does_killing_the_app(session):
    first = tree(session)
    session.call("restart_kernel")
    until(lambda: not any(map(alive, first)), "the first kernel and its child to end")
    second = tree(session)
    session.start_waiting()
    session.app.kill()
    until(lambda: not any(map(alive, second)), "the second kernel and its child to end")


@pytest.mark.skipif(UNDER_WINE, reason="Wine keeps Ctrl+C from a child that started out ignoring it")
def test_the_launcher_gives_r_its_interrupt_as_ctrl_c(tmp_path):
    """The launcher knows R by its file's name. Python stands in, so that this runs where there is no R."""
    real = Path(sys._base_executable)
    stand_in = shutil.copy(real, tmp_path / "Rscript.exe")
    name = f"Local\\assay-check-{uuid.uuid4().hex}"
    kernel32 = ctypes.WinDLL("kernel32")
    kernel32.CreateEventW.restype = ctypes.c_void_p
    event = ctypes.c_void_p(kernel32.CreateEventW(None, False, False, name))
    variables = {"ASSAY_WORKER_INTERRUPT": name, "PYTHONHOME": sys.base_prefix}
    variables["PATH"] = f"{real.parent};{os.environ['PATH']}"
    # R turns Ctrl+C back on in the same way.
    code = f"import ctypes; ctypes.windll.kernel32.SetConsoleCtrlHandler(None, False); {SLEEP}"
    pipes = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
    command = [BINARY, "--launch-worker", stand_in, "-c", code]
    launcher = subprocess.Popen(command, env=os.environ | variables, creationflags=subprocess.CREATE_NO_WINDOW, **pipes)
    try:
        launcher.stdin.write(b"\0")
        launcher.stdin.flush()
        assert launcher.stdout.readline().strip() == b"asleep"
        kernel32.SetEvent(event)
        assert b"KeyboardInterrupt" in launcher.communicate(timeout=PATIENCE_S)[1]
    finally:
        launcher.kill()
