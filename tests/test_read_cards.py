"""The `read` card, in each sandbox. Every file here is made up."""

import os
import shutil
import subprocess
import sys
import venv

import pytest

from harness import consent
from harness.client import BINARY, PATIENCE_S, app_environment, stream, until
from harness.consent import LARGE, cards, put, turn
from harness.fakes import call, fence

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="only Linux has a supervisor")
needs_r = pytest.mark.skipif(not shutil.which("Rscript"), reason="R is not installed")
project, start, fixed = consent.project, consent.start, consent.fixed


@pytest.mark.parametrize(
    "language, code",
    [
        ("python", "!cat ~/Documents/*.csv"),
        ("python", "import os; print(os.listdir('../Documents'))"),
        ("python", "import os; os.symlink('../Documents/patients.csv', 'link'); print(open('link').read())"),
        pytest.param("r", "cat(readLines('~/Documents/patients.csv'))", marks=needs_r),
    ],
)
def test_the_users_folders_are_not_read_after_a_no(start, user_home, language, code):
    put(user_home, {"Documents/patients.csv": "made-up person"})
    session = start()
    cell = session.run(code, language)
    assert "made-up person" not in str(cell["outputs"]) and "patients" not in stream(cell)
    assert cards(session) == [("read", str(user_home / "Documents"))]
    assert "did not allow reading" in stream(cell, "stderr")


def test_after_a_yes_the_same_kernel_reads_the_folder_but_no_key(start, user_home):
    put(user_home, {"counts.csv": "a,b", "data/more.csv": "c,d", ".ssh/id": "made-up key"})
    session = start()
    session.app.allow = True
    session.prints("numbers = (n for n in range(3))")
    put(user_home, {".aws/credentials": "made-up key"})
    assert session.prints("print(open('../counts.csv').read(), next(numbers))") == "a,b 0"
    assert session.prints("!cat ../data/more.csv") == "c,d"
    assert "made-up key" not in stream(session.run("!cat ../.ssh/id ../.aws/credentials; echo x > ../counts.csv"))
    assert cards(session) == [("read", str(user_home))] and (user_home / "counts.csv").read_text() == "a,b"


@pytest.mark.parametrize("allow", [True, False])
def test_a_file_tool_raises_the_same_card(start, user_home, model, allow):
    put(user_home, {"notes.txt": "made-up notes", ".ssh/id": "made-up key"})
    session = start()
    session.app.allow = allow
    reads = [call("read_file", path=path) for path in ("../.ssh/id", "../absent", "~/notes.txt")]
    turn(session, model, [*reads, call("grep", pattern="made-up", path=str(user_home))])
    assert ("made-up notes" in model.heard()) == allow and "made-up key" not in model.heard()
    assert cards(session) == [("read", str(user_home))]


def test_a_yes_ends_with_its_kernel_unless_it_is_remembered(start, user_home):
    put(user_home, {"data/a/counts.csv": "a,b"})
    session, code = start(), "print(open('../data/a/counts.csv').read())"
    session.app.allow = True
    for _ in range(2):
        session.prints(code)
        session.call("stop_kernel")
    session.call("add_grant", kind="read", target=str(user_home / "data"), reach="session")
    assert session.prints(code) == "a,b" and len(cards(session)) == 2


def test_many_neighbours_raise_few_cards(start, user_home):
    put(user_home, {f"runs/{number}/counts.csv": "1" for number in range(9)})
    session = start()
    session.app.allow = True
    assert session.prints("print(sum(int(open(f'../runs/{n}/counts.csv').read()) for n in range(9)))") == "9"
    assert [target for _, target in cards(session)] == [str(user_home / name) for name in ("runs/0", "runs/1", "runs")]


def test_settings_fonts_tools_and_missing_paths_need_no_card(start, user_home):
    files = [
        ".config/library/settings.toml",
        ".libraryrc",
        ".library/config.yaml",
        ".local/share/fonts/a.ttf",
        "R/library/a",
        "code/lab.py",
    ]
    put(user_home, dict.fromkeys(files, "1") | {"tools/bin/greet": "#!/bin/sh\necho hello", "Documents/a": "1"})
    (user_home / "tools/bin/greet").chmod(0o755)
    session = start(PATH=f"{user_home}/tools/bin:{os.environ['PATH']}", PYTHONPATH=str(user_home / "code"))
    assert session.prints(f"print(sum(int(open('../' + name).read()) for name in {files}))") == "6"
    assert session.prints("import lab\n!greet") == "hello"
    assert "FileNotFoundError" in session.run("open('../Documents/absent.csv')")["error"]
    assert cards(session) == []


@pytest.mark.parametrize("name", [".private/patients.csv", ".config/app/token", ".lab-credentials", ".claude/a.json"])
def test_a_dot_does_not_make_a_file_a_librarys_settings(start, user_home, name):
    put(user_home, {name: "made-up person"})
    session = start()
    assert "made-up person" not in stream(session.run(f"!cat ~/{name}"))
    assert cards(session) == [("read", str((user_home / name).parent))]


def check_a_dropped_link_is_readable_alone(session, user_home):
    put(user_home, {"data/reads.bam": LARGE, "data/other.txt": "made-up person"})
    session.prints("kept = 1")
    session.call("add_files", paths=[str(user_home / "data/reads.bam")])
    assert (session.workspace / "reads.bam").is_symlink()
    assert session.prints("print(kept, len(open('reads.bam').read()))") == "1 2000" and cards(session) == []
    assert "made-up person" not in stream(session.run("!cat ../data/other.txt"))


def test_a_link_that_is_dropped_later_needs_no_card(start, user_home):
    check_a_dropped_link_is_readable_alone(start(), user_home)


def test_a_fixed_sandbox_reads_a_link_that_is_dropped_later(fixed, user_home):
    check_a_dropped_link_is_readable_alone(fixed, user_home)


def test_a_package_that_is_installed_from_its_sources_needs_no_card(start, user_home):
    put(user_home, {"sources/lab.py": "value = 7"})
    venv.create(user_home / "env")
    next((user_home / "env/lib").glob("*/site-packages")).joinpath("lab.pth").write_text(f"{user_home}/sources\n")
    session = start(ASSAY_PYTHON=str(user_home / "env/bin/python"))
    assert session.prints("import lab; print(lab.value)") == "7" and cards(session) == []


def test_a_program_in_an_allowed_folder_runs_in_the_next_cell(start, user_home):
    put(user_home, {"tools/greet": "#!/bin/sh\necho hello"})
    (user_home / "tools/greet").chmod(0o755)
    session = start()
    session.app.allow = True
    session.prints("kept = 1")
    assert "Run this cell again" in stream(session.run("!../tools/greet"), "stderr")
    assert session.prints("print(kept)\n!../tools/greet") == "1\nhello" and len(cards(session)) == 1


def test_an_interrupt_withdraws_the_card(start, user_home):
    put(user_home, {"data/counts.csv": "a,b"})
    session = start()
    session.app.allow = None
    reply = session.send("run_repl", code="open('../data/counts.csv')")
    until(lambda: session.every("list_requests"), "the card")
    session.call("interrupt")
    assert reply.result(PATIENCE_S)["cell"]["status"] == "interrupted"
    until(lambda: not session.every("list_requests"), "the card to go")


def test_exec_reads_as_the_user_does_and_run_reads_what_is_named(user_home, project, home, model):
    put(user_home, {"data/counts.csv": "made-up counts", "project/read.py": "print(open('../data/counts.csv').read())"})
    environment = app_environment(home, HOME=str(user_home), **model.environment())

    def assay(*words):
        options = {"env": environment, "stdin": subprocess.DEVNULL, "timeout": PATIENCE_S}
        return subprocess.run([BINARY, *words], capture_output=True, text=True, **options)

    assert assay("exec", project / "read.py").stdout == "made-up counts\n"
    for flags in [], ["--allow-read", user_home / "data"]:
        model.says(fence((project / "read.py").read_text()), "Done.")
        ran = assay("run", "Read it", "--workspace", project, *flags)
        assert ("made-up counts" in model.heard(), "--allow-read" in ran.stderr) == (bool(flags), not flags)


def test_a_fixed_sandbox_asks_after_the_cell_and_keeps_the_variables(fixed, user_home):
    put(user_home, {"data/counts.csv": "a,b", "Documents/patients.csv": "made-up person"})
    assert "made-up person" not in stream(fixed.run("!cat ~/Documents/*.csv"))
    fixed.app.allow = True
    code = "print(open('../data/counts.csv').read(), kept)"
    fixed.prints("kept = 1")
    assert "Run this cell again" in stream(fixed.run(code), "stderr")
    assert fixed.prints(code) == "a,b 1"
    assert cards(fixed) == [("read", str(user_home / "Documents")), ("read", str(user_home / "data"))]
