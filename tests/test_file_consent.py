"""The `read` and `write` cards, in each sandbox. Every file here is made up."""

import os
import shutil
import socket
import subprocess
import sys
import venv

import pytest

from harness.client import BINARY, PATIENCE_S, app_environment, stream, until
from harness.fakes import call, fence

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="only Linux has a supervisor")
needs_r = pytest.mark.skipif(not shutil.which("Rscript"), reason="R is not installed")
LARGE = "x" * 2000
SMALL_LIMIT = {"ASSAY_KEEP_FILE_BYTES": "1000", "ASSAY_LINK_ABOVE_BYTES": "1000"}


@pytest.fixture
def project(user_home):
    (user_home / "project").mkdir()
    return user_home / "project"


@pytest.fixture(params=["bubblewrap", "landlock"])
def start(request, user_home, project, launch):
    """A session in `project` whose user says no, unless the test changes that."""

    def start(**env):
        app = launch(**{"HOME": str(user_home), "ASSAY_SANDBOX": request.param} | SMALL_LIMIT | env)
        if app.call("sandbox_status")["name"] != request.param:
            pytest.skip(f"{request.param} does not work on this computer")
        app.allow = False
        return app.create(workspace=str(project))

    return start


@pytest.fixture
def fixed(user_home, project, launch):
    """As on macOS, the sandbox cannot ask while a cell runs."""
    app = launch(HOME=str(user_home), ASSAY_SUPERVISOR="off", **SMALL_LIMIT)
    if app.call("sandbox_status")["name"] != "bubblewrap":
        pytest.skip("bubblewrap does not work on this computer")
    app.allow = False
    return app.create(workspace=str(project))


def put(folder, files):
    for name, text in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(text)


def cards(session):
    return [(asked["kind"], asked["target"]) for asked in session.events("await_permission")]


def git(folder, *words):
    command = ["git", "-c", "user.name=a", "-c", "user.email=a@example.org", *words]
    return subprocess.run(command, cwd=folder, capture_output=True, text=True, check=True).stdout


def make_repository(folder):
    git(folder, "init")
    for text in ("one", "two"):
        put(folder, {"notes.txt": text})
        git(folder, "add", ".")
        git(folder, "commit", "-m", text)


def turn(session, model, *steps):
    model.says(*(fence(step) if isinstance(step, str) else step for step in steps), "Done.")
    return session.ask("Go on")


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
    files = [".config/library/settings.toml", ".libraryrc", ".local/share/fonts/a.ttf", "R/library/a", "code/lab.py"]
    put(user_home, dict.fromkeys(files, "1") | {"tools/bin/greet": "#!/bin/sh\necho hello", "Documents/a": "1"})
    (user_home / "tools/bin/greet").chmod(0o755)
    session = start(PATH=f"{user_home}/tools/bin:{os.environ['PATH']}", PYTHONPATH=str(user_home / "code"))
    assert session.prints(f"print(sum(int(open('../' + name).read()) for name in {files}))") == "5"
    assert session.prints("import lab\n!greet") == "hello"
    assert "FileNotFoundError" in session.run("open('../Documents/absent.csv')")["error"]
    assert cards(session) == []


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


@pytest.mark.parametrize(
    "step",
    [
        "!rm -rf .git",
        "!git reset --hard HEAD~1",
        "!mv .git moved",
        "!echo 'echo hello' > .git/hooks/pre-commit",
        "!ln .git/HEAD head && echo > head",
        "!ln -s .git/HEAD head && echo > head",
        "import os; os.truncate('.git/HEAD', 0)",
        "import os; os.fchmod(os.open('.git/HEAD', os.O_RDONLY), 0)",
        call("write_file", path=".git/HEAD", content=""),
        "host.write_file('.git/config', '')",
    ],
)
def test_a_repository_is_not_changed_after_a_no(start, project, model, step):
    make_repository(project)

    def state():
        files = [path for path in (project / ".git").rglob("*") if path.is_file()]
        return {path: (path.read_bytes(), path.stat().st_mode) for path in files}

    before, session = state(), start()
    turn(session, model, step)
    assert state() == before and cards(session) == [("write", ".git")]
    assert "did not allow changing" in model.heard()


def test_git_looks_unasked_and_commits_after_one_yes(start, project):
    make_repository(project)
    session = start()
    session.prints("!touch notes.txt new.txt")
    assert session.prints("!git diff --stat; git -C . status --short; git log -1 --format=%s") == "?? new.txt\ntwo"
    assert cards(session) == []
    session.app.allow = True
    session.prints("!git add new.txt && git -c user.name=a -c user.email=a@example.org commit -qm three")
    assert git(project, "log", "-1", "--format=%s") == "three\n" and cards(session) == [("write", ".git")]


@pytest.mark.parametrize(
    "code, target",
    [
        ("!rm -r env", "env"),
        ("!echo 'import os' > env/lib/added.pth", "env"),
        ("!rm linked", "linked"),
        ("open('raw/reads.bam', 'w')", "raw/reads.bam"),
        ("!mv raw moved", "raw/reads.bam"),
        ("!echo small > new && mv new raw/reads.bam", "raw/reads.bam"),
    ],
)
def test_what_has_no_copy_is_not_changed_after_a_no(start, project, user_home, code, target):
    session = start()
    session.prints("1")
    put(project, {"env/pyvenv.cfg": "home = /usr/bin", "env/lib/a.py": "1", "raw/reads.bam": LARGE})
    (project / "linked").symlink_to(user_home)
    session.run(code)
    assert cards(session) == [("write", target)]
    assert (project / "raw/reads.bam").read_text() == LARGE and (project / "linked").is_symlink()
    assert [path.name for path in (project / "env/lib").iterdir()] == ["a.py"]


def test_a_turn_changes_its_own_results_and_caches_unasked_but_not_an_earlier_turns(start, project, model):
    put(project, {"env/pyvenv.cfg": "", "env/lib/__pycache__/a.pyc": LARGE, ".cache/a": LARGE, "small.txt": "1"})
    session = start()
    write = f"open('result.bin', 'w').write('{LARGE}')"
    own = "!git init -q new && rm -rf new && mkdir e && touch e/pyvenv.cfg e/a && rm -r e"
    turn(session, model, write, write + "; open('small.txt', 'w')", own, "!rm -r .cache env/lib/__pycache__")
    assert cards(session) == [] and sorted(os.listdir(project)) == ["env", "result.bin", "small.txt"]
    turn(session, model, "open('result.bin', 'w')")
    assert cards(session) == [("write", "result.bin")] and (project / "result.bin").read_text() == LARGE


def test_a_remembered_yes_covers_that_path_only(start, project):
    put(project, {"a.bam": LARGE, "b.bam": LARGE})
    session = start()
    session.app.allow = None
    reply = session.send("run_repl", code="open('a.bam', 'a').write('y')")
    (asked,) = until(lambda: session.every("list_requests"), "the card")
    assert "too large" in asked["detail"]
    session.call("answer_permission", request_id=asked["request_id"], allow=True, remember="session")
    assert reply.result(PATIENCE_S)["cell"]["status"] == "ok"
    session.app.allow = False
    session.run("!rm a.bam b.bam")
    assert os.listdir(project) == ["b.bam"]


def test_a_file_that_the_user_saves_during_a_cell_is_copied_before_the_cell_overwrites_it(start, project):
    session = start()
    code = "import os, time\nprint('on')\nwhile not os.path.exists('go'): time.sleep(0.01)\nopen('paper.tex', 'w')"
    reply = session.send("run_repl", code=code)
    session.printed_live("on")
    put(project, {"paper.tex": "an hour of writing", "go": ""})
    assert reply.result(PATIENCE_S)["cell"]["status"] == "ok"
    assert session.call("read_text", path="paper.tex", version=1)["text"] == "an hour of writing"


@pytest.mark.parametrize("action", ["chmod 777", "touch", "truncate -s 0", "chattr +d"])
def test_a_file_outside_keeps_its_permissions_and_dates(start, user_home, action):
    put(user_home, {".libraryrc": "settings"})
    before = (user_home / ".libraryrc").stat()
    start().run(f"!{action} ../.libraryrc")
    after = (user_home / ".libraryrc").stat()
    assert (after.st_ctime_ns, after.st_mode, after.st_size) == (before.st_ctime_ns, before.st_mode, before.st_size)


def test_ordinary_file_work_behaves_as_it_does_outside(start, project, tmp_path):
    script = """set -e; umask 027; mkdir -p a/b/; echo 1 > a/b/f; cp -a a c; ln -s b a/l; ln a/b/f h; echo 2 >> a/l/f
mv c/ d; chmod +x h; touch -d 2001-01-01 d/b/f; tar cf t.tar d; rm -r d; tar xf t.tar; rm t.tar
mkfifo p; (echo 3 > p &); cat p; rm p; sh -c 'echo 4 > /dev/stdout' > out; cat /dev/stdin < out
for n in 1 2 3 4 5 6 7 8; do echo $n >> log & done; wait; sort log
printf '#!/bin/sh\\necho 5' > run; chmod 700 run; ./run; cp run "$TMPDIR/run"; "$TMPDIR/run"
mkdir a 2>&1 || true; rmdir a 2>&1 || true; rm absent 2>&1 || true; cat h/ 2>&1 || true
find . -mindepth 1 -printf '%p %M %n\\n' | sort; stat -c %Y d/b/f"""
    (tmp_path / "outside").mkdir()
    options = {"cwd": tmp_path / "outside", "env": os.environ | {"TMPDIR": str(tmp_path)}, "text": True}
    expected = subprocess.check_output(["sh", "-c", script], **options)
    session = start()
    assert session.prints(f"import subprocess; subprocess.run(['sh', '-c', {script!r}]);") == expected.strip()
    assert cards(session) == []


def test_a_socket_that_opens_after_the_kernel_is_out_of_reach(start, user_home):
    session = start()
    session.prints("import socket")
    with socket.socket(socket.AF_UNIX) as server, socket.socket(socket.AF_UNIX, socket.SOCK_DGRAM) as log:
        server.bind(str(user_home / "editor"))
        server.listen()
        log.bind(str(user_home / "log"))
        assert "PermissionError" in session.run("socket.socket(socket.AF_UNIX).connect('../editor')")["error"]
        sending = "socket.socket(socket.AF_UNIX, socket.SOCK_DGRAM).sendto(b'', '../log')"
        assert "PermissionError" in session.run(sending)["error"]


def test_a_fixed_sandbox_asks_after_the_cell_and_keeps_the_variables(fixed, user_home):
    put(user_home, {"data/counts.csv": "a,b", "Documents/patients.csv": "made-up person"})
    assert "made-up person" not in stream(fixed.run("!cat ~/Documents/*.csv"))
    fixed.app.allow = True
    code = "print(open('../data/counts.csv').read(), kept)"
    fixed.prints("kept = 1")
    assert "Run this cell again" in stream(fixed.run(code), "stderr")
    assert fixed.prints(code) == "a,b 1"
    assert cards(fixed) == [("read", str(user_home / "Documents")), ("read", str(user_home / "data"))]


def test_a_fixed_sandbox_protects_what_arrives_before_a_turn(fixed, project, model):
    fixed.prints("kept = 1")
    make_repository(project)
    put(project, {"reads.bam": LARGE})
    turn(fixed, model, "!git reset --hard HEAD~1", "print(kept); open('reads.bam', 'w')")
    assert git(project, "log", "--format=%s") == "two\none\n" and (project / "reads.bam").read_text() == LARGE
    assert cards(fixed) == [("write", ".git"), ("write", "reads.bam")]
